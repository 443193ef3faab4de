#include "cgjob/core/queue_settings.hpp"

#include <algorithm>
#include <set>

#include "cgjob/core/job_values.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

Expected<double> parse_percentage(std::string_view word) {
    const auto text = trimmed(word);
    const auto number = parse_decimal(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    if (!number || *number > 100) return invalid("\"{:.80}\" is not a percentage from 0 to 100", word);
    return *number;
}

std::vector<Option<QueueSettings>> make_queue_options() {
    using Text = std::string_view;
    std::vector<Option<QueueSettings>> rows = {
        {{"slots", OptionKind::number, "N", "1", "How many of the queue's jobs run at once"},
         [](QueueSettings& queue, Text word) {
             return assign(queue.slots, parse_integer(word, 0, 100'000));
         }},
        {{"paused", OptionKind::flag, "", "", "Start none of its jobs"},
         [](QueueSettings& queue, Text word) { return assign(queue.paused, parse_flag(word)); }},
        {{"freeze", OptionKind::flag, "", "", "While it is paused, pause its running jobs too"},
         [](QueueSettings& queue, Text word) { return assign(queue.freeze, parse_flag(word)); }},
        {{"pause-after-failures", OptionKind::number, "N", "",
          "Pause it when this many jobs in a row have failed"},
         [](QueueSettings& queue, Text word) {
             return assign(queue.pause_after_failures, parse_integer(word, 0, INT32_MAX));
         }},
        {{"max-cpu-pressure", OptionKind::number, "PERCENT", "",
          "Start nothing while CPU pressure is above this"},
         [](QueueSettings& queue, Text word) {
             return assign(queue.most_pressure.cpu, parse_percentage(word));
         }},
        {{"max-memory-pressure", OptionKind::number, "PERCENT", "",
          "Start nothing while memory pressure is above this"},
         [](QueueSettings& queue, Text word) {
             return assign(queue.most_pressure.memory, parse_percentage(word));
         }},
        {{"on-idle", OptionKind::text, "SCRIPT", "",
          "Run this as a job, with /bin/sh, when its last job has finished"},
         [](QueueSettings& queue, Text word) { return assign(queue.on_idle, parse_label(word)); }},
        {{"executor", OptionKind::text, "local|slurm", "local", "Run its jobs here, or on a Slurm cluster"},
         [](QueueSettings& queue, Text word) {
             return assign(queue.executor, parse_name<ExecutorKind>(word));
         }},
        {{"spool", OptionKind::text, "FOLDER", "",
          "For Slurm: a folder that this machine and the nodes share"},
         [](QueueSettings& queue, Text word) { return assign(queue.cluster.spool, parse_spool(word)); }},
        {{"partition", OptionKind::text, "NAME", "", "For Slurm: the partition"},
         [](QueueSettings& queue, Text word) { return assign(queue.cluster.partition, parse_label(word)); }},
        {{"account", OptionKind::text, "NAME", "", "For Slurm: the account to charge"},
         [](QueueSettings& queue, Text word) { return assign(queue.cluster.account, parse_label(word)); }},
        {{"sbatch-args", OptionKind::list, "OPTION", "",
          "For Slurm: one more option of sbatch; may be repeated"},
         [](QueueSettings& queue, Text word) {
             return add_sbatch_argument(queue.cluster.sbatch_arguments, word);
         }},
        {{"shim", OptionKind::text, "FILE", "", "For Slurm: where the nodes have cgjob-shim, if not as here"},
         [](QueueSettings& queue, Text word) { return assign(queue.cluster.shim, parse_shim_path(word)); }},
        {{"poll-interval", OptionKind::number, "DURATION", "30s",
          "For Slurm: the time between calls of squeue"},
         [](QueueSettings& queue, Text word) {
             return assign(queue.cluster.poll_interval, parse_poll_interval(word));
         }},
    };
    // These say where one job comes from, or which it is.
    const std::set<Text> no_default = {"queue",    "cwd",       "umask", "stdin",
                                       "after-ok", "after-end", "key",   "singleton"};
    for (const auto& option : job_options()) {
        if (option.info.help.empty() || no_default.contains(option.info.name)) continue;
        OptionInfo info = option.info;
        info.fallback = "";
        rows.push_back({info, [&option](QueueSettings& queue, Text word) {
                            JobOptions trial;
                            queue.defaults[std::string(option.info.name)].emplace_back(word);
                            return option.apply(trial, word);
                        }});
    }
    return rows;
}

}  // namespace

OptionTable<QueueSettings> queue_options() {
    static const auto rows = make_queue_options();
    return rows;
}

Expected<> check_executor(const OptionTexts& texts) {
    const auto queue = resolve_options(queue_options(), texts);
    if (!queue) return tl::unexpected(queue.error());
    if (!queue->runs_on_cluster()) {
        // Such a queue would run here what was meant for a cluster.
        for (const char* name : {"spool", "partition", "account", "sbatch-args", "shim", "poll-interval"}) {
            if (texts.contains(name) && !texts.contains("executor"))
                return invalid("{}: is for a queue whose executor is \"slurm\"; set that too", name);
        }
        return {};
    }
    if (queue->cluster.spool.empty())
        return invalid("executor: \"slurm\" needs a spool, a folder that this machine and the nodes share");
    if (queue->freeze)
        return invalid("freeze: only Slurm's administrator can suspend its jobs; pause without it");
    return resolve_options(job_options(), queue->defaults).and_then(check_for_cluster);
}

Expected<std::string> parse_queue_name(std::string_view word) {
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
    if (word.empty() || word.size() > 255 || trimmed(word) != word ||
        std::any_of(word.begin(), word.end(), is_control)) {
        return invalid("a queue's name is 1 to 255 bytes, without control characters or spaces at its ends");
    }
    return std::string(word);
}

QueueTexts merge_queues(const QueueTexts& configured, QueueTexts stored, std::uint32_t cpus) {
    for (const auto& [name, texts] : configured) stored[name].insert(texts.begin(), texts.end());
    for (auto& [name, texts] : stored) {
        const auto executor = texts.find("executor");
        if (executor != texts.end() && executor->second.at(0) == name_of(ExecutorKind::slurm))
            texts.insert({"slots", {std::to_string(default_cluster_slots)}});
    }
    stored[std::string(default_queue)].insert({"slots", {std::to_string(cpus)}});
    return stored;
}

Expected<Queues> resolve_queues(const QueueTexts& configured, QueueTexts stored, std::uint32_t cpus) {
    Queues queues;
    for (const auto& [name, texts] : merge_queues(configured, std::move(stored), cpus)) {
        auto settings = resolve_options(queue_options(), texts);
        if (!settings) return tl::unexpected(settings.error());
        queues.emplace(name, *settings);
    }
    return queues;
}

OptionTexts overlay_options(OptionTexts below, const OptionTexts& top) {
    for (const auto& [name, words] : top) {
        auto& kept = below[name];
        if (name != "env" && name != "resource") kept.clear();
        kept.insert(kept.end(), words.begin(), words.end());
    }
    return below;
}

}  // namespace cgjob
