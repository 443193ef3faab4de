// An input is a block of packed options, with a newline for each NUL.
#include <algorithm>
#include <csignal>

#include "cgjob/core/job_options.hpp"
#include "cgjob/core/job_values.hpp"
#include "cgjob/core/selector.hpp"
#include "cgjob/core/spelling.hpp"
#include "fuzz/targets.hpp"

namespace cgjob::fuzz {
namespace {

OptionTexts texts_of(std::string_view input) {
    std::string block(input);
    std::replace(block.begin(), block.end(), '\n', '\0');
    OptionTexts texts = unpack_options(block);
    require(unpack_options(pack_options(texts)) == texts, "packing keeps options");
    return texts;
}

std::string spelled(std::span<const IdRange> ranges) {
    std::string list;
    for (const auto& [first, last] : ranges) {
        require(first <= last && last <= max_job_id, "a range runs upwards, within the ids");
        list += fmt::format("{}{}-{}", list.empty() ? "" : ",", first, last);
    }
    return list;
}

OptionTexts texts_of(const Selector& selector) {
    OptionTexts texts;
    if (!selector.ids.empty()) texts["ids"].push_back(spelled(selector.ids));
    if (selector.last) texts["ids"].emplace_back("last");
    if (selector.queue) texts["queue"] = {*selector.queue};
    if (selector.name) texts["name"] = {*selector.name};
    if (selector.owner) texts["owner"] = {*selector.owner};
    if (selector.batch) texts["batch"] = {std::to_string(*selector.batch)};
    for (const JobState state : selector.states) texts["state"].emplace_back(name_of(state));
    for (const Result result : selector.results) texts["result"].emplace_back(name_of(result));
    return texts;
}

void require_sound(const CalendarTime& time) {
    require(time.time_of_day >= 0s && time.time_of_day < 24h, "a time of day is within a day");
    std::string text;
    if (time.date) {
        require(time.date->ok(), "a date is in the calendar");
        text = fmt::format("{}-{:02}-{:02}T", int{time.date->year()}, unsigned{time.date->month()},
                           unsigned{time.date->day()});
    }
    const std::chrono::hh_mm_ss clock(time.time_of_day);
    text += fmt::format("{:02}:{:02}:{:02}.{:06}", clock.hours().count(), clock.minutes().count(),
                        clock.seconds().count(), clock.subseconds().count());
    if (time.utc_offset) {
        const std::chrono::hh_mm_ss offset(*time.utc_offset);
        text += fmt::format("{}{:02}:{:02}", offset.is_negative() ? '-' : '+', offset.hours().count(),
                            offset.minutes().count());
    }
    const CalendarTime again = parse_calendar_time(text).value();
    require(again.date == time.date && again.time_of_day == time.time_of_day &&
                again.utc_offset == time.utc_offset,
            "a time can be written back");
}

void require_sound(const Demand& demand) {
    const auto out_of_order = [](const Need& one, const Need& next) { return one.resource >= next.resource; };
    require(std::adjacent_find(demand.begin(), demand.end(), out_of_order) == demand.end(),
            "a demand names each resource once, in order");
    for (const Need& need : demand) {
        require(need.count > 0 && need.resource != memory_resource, "a need asks for some of a resource");
        require(parse_need(to_string(need)).value() == need, "a need can be written back");
    }
}

void require_sound(const JobReferences& references) {
    require(std::count(references.batches.begin(), references.batches.end(), 0) == 0, "no batch is 0");
    if (references.ids.empty()) return;
    JobReferences again;
    require(add_references(again, spelled(references.ids)) && again.ids == references.ids,
            "references can be written back");
}

// As the daemon checks a request, before it stores the texts.
bool accepted_one_by_one(const OptionTexts& texts) {
    OptionTexts kept;
    for (const auto& [name, words] : texts) {
        if (!find_option(job_options(), name)) return false;
        for (const auto& word : words) {
            if (!add_option(job_options(), kept, name, word)) return false;
        }
    }
    return true;
}

}  // namespace

void selectors(std::string_view input) {
    const OptionTexts texts = texts_of(input);
    const auto selector = resolve_selector(texts);
    if (!selector) return require_explained(selector.error());
    const OptionTexts written = texts_of(*selector);
    require(written.size() == texts.size(), "no condition is dropped, which would select more jobs");
    require(texts_of(resolve_selector(written).value()) == written, "a selector can be written back");
}

void options(std::string_view input) {
    const OptionTexts texts = texts_of(input);
    const auto job = resolve_options(job_options(), texts);
    require(job.has_value() == accepted_one_by_one(texts), "what is accepted can be read from the store");
    if (!job) return require_explained(job.error());
    if (job->at) require_sound(*job->at);
    require_sound(job->resources);
    require_sound(job->after_ok);
    require_sound(job->after_end);
    require(parse_signal(signal_name(job->stop_signal)).value() == job->stop_signal,
            "a signal can be written back");
    require(job->umask <= 0777 && job->timeout != 0s && job->limits.cpu_quota.value_or(10'000) >= 10'000,
            "values are ones that the kernel takes");
}

}  // namespace cgjob::fuzz
