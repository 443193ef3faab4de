#include "cgjob/config/job_file.hpp"

#include <algorithm>

#include "cgjob/config/job_references.hpp"
#include "cgjob/config/toml_file.hpp"
#include "cgjob/core/graph.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/core/job_values.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::config {
namespace {

constexpr std::array batch_option_names = std::to_array<std::string_view>({"batch-slots", "halt-after"});

// A [defaults] or [jobs.NAME] table.
struct Section {
    std::vector<std::string> argv;
    bool is_script = false;
    OptionTexts options;
};

class JobFileReader {
public:
    JobFileReader(const TomlFile& file, std::string folder) : file_(file), folder_(std::move(folder)) {}

    JobFile read() {
        file_.allow_only(file_.root(), std::to_array<std::string_view>({"jobs", "defaults"}));
        const toml::table& tables = top_table("jobs");
        if (tables.empty()) file_.fail_at(file_.root().source(), "there is no [jobs.NAME] table");
        std::vector<const toml::key*> keys;
        for (const auto& [key, node] : tables) {
            keys.push_back(&key);
            names_.insert(key.str());
        }
        std::ranges::sort(keys,
                          [](auto* one, auto* other) { return one->source().begin < other->source().begin; });

        JobFile result;
        refuse(top_table("defaults"), "name", "a job's name is that of its table");
        defaults_ = read_section(top_table("defaults"));
        defaults_.options.insert({"cwd", {folder_}});
        for (const auto name : batch_option_names)
            result.batch_options.insert(defaults_.options.extract(std::string(name)));
        for (const toml::key* key : keys)
            result.jobs.push_back(read_job(*key, file_.table(*key, tables.at(key->str()))));
        return result;
    }

private:
    [[nodiscard]] const toml::table& top_table(std::string_view name) const {
        static const toml::table none;
        const auto entry = file_.root().find(name);
        return entry != file_.root().end() ? file_.table(entry->first, entry->second) : none;
    }

    void refuse(const toml::table& table, std::string_view key, std::string_view why) const {
        if (const toml::node* node = table.get(key))
            file_.fail_at(node->source(), fmt::format("{}: {}", key, why));
    }

    void read_command(const toml::key& key, const toml::node& node, Section& section) const {
        section.is_script = node.is_string();
        if (!section.is_script && !node.is_array())
            file_.fail_at(key.source(), "command: must be a list of words, or a string for the shell");
        constexpr OptionInfo words{"command", OptionKind::list};
        section.argv = file_.checked(key.source(), spell(words, file_.value(words, key, node)));
        if (section.is_script && trimmed(section.argv.front()).empty()) section.argv.clear();
        file_.checked(key.source(), check_command(section.argv));
    }

    [[noreturn]] void refuse_unknown(const toml::key& key, const toml::node& node) const {
        std::vector<std::string_view> known{"command"};
        for (const auto& option : job_options()) known.push_back(option.info.name);
        std::string hint = suggestion(key.str(), known);
        if (hint.empty()) {
            hint = node.is_table() ? R"(; a job's name with a dot needs quotes, as in [jobs."a.b"])"
                                   : "; the keys are command and the options of cgjob submit";
        }
        file_.fail_at(key.source(), fmt::format("unknown key \"{:.80}\"{}", key.str(), hint));
    }

    void read_option(const toml::key& key, const toml::node& node, OptionTexts& options) const {
        const auto option = find_option(job_options(), key.str());
        if (!option) refuse_unknown(key, node);
        const auto about = [&](Error error) { return about_option(key.str(), std::move(error)); };
        OptionValue value = file_.value((*option)->info, key, node);
        if (is_dependency_option(key.str())) {
            std::vector<std::string> references;
            for (const auto& word :
                 file_.checked(key.source(), spell((*option)->info, value).map_error(about))) {
                const auto more =
                    file_.checked(key.source(), spell_references(word, names_).map_error(about));
                references.insert(references.end(), more.begin(), more.end());
            }
            value = std::move(references);
        }
        file_.checked(key.source(), add_option(job_options(), options, key.str(), std::move(value)));
        if (key == "cwd" || key == "stdin") {
            std::string& path = options.find(key.str())->second.front();
            if (!path.starts_with('/')) path = path == "." ? folder_ : fmt::format("{}/{}", folder_, path);
        }
    }

    [[nodiscard]] Section read_section(const toml::table& table) const {
        refuse(table, "environment", "jobs get the submitter's; set variables with env");
        Section section;
        for (const auto& [key, node] : table) {
            if (key == "command") {
                read_command(key, node, section);
            } else {
                read_option(key, node, section.options);
            }
        }
        if (section.is_script && table["shell"] == false)
            refuse(table, "shell", "a command that is a string needs the shell; write it as a list of words");
        return section;
    }

    [[nodiscard]] NamedJob read_job(const toml::key& key, const toml::table& table) const {
        const std::string name = file_.checked(key.source(), parse_label(key.str()));
        if (name.empty() || !sys::is_bus_text(name))
            file_.fail_at(key.source(), "a job's name must be text, and not empty");
        for (const auto option : batch_option_names)
            refuse(table, option, "is for all of the jobs; move it to [defaults]");
        const Section own = read_section(table);
        const Section& command = own.argv.empty() ? defaults_ : own;
        if (command.argv.empty()) file_.fail_at(key.source(), fmt::format("job \"{}\" has no command", name));

        OptionTexts options = defaults_.options;
        // The job that [defaults] makes all wait for does not wait for itself.
        for (auto& [option, words] : options) {
            if (is_dependency_option(option))
                std::erase_if(words, [&](auto& word) { return referenced_name(word) == name; });
        }
        options = overlay_options(std::move(options), own.options);
        std::erase_if(options, [](const auto& option) { return option.second.empty(); });
        options.insert({"name", {name}});
        if (command.is_script) options["shell"] = {"true"};
        return {name, key.source().begin.line, command.argv, std::move(options)};
    }

    const TomlFile& file_;
    std::string folder_;
    JobNames names_;
    Section defaults_;
};

std::vector<GraphNode> graph_of(const JobFile& file) {
    std::vector<GraphNode> nodes;
    nodes.reserve(file.jobs.size());
    for (const NamedJob& job : file.jobs) {
        GraphNode& node = nodes.emplace_back(GraphNode{job.name});
        for (const auto reference : job.references()) {
            if (const auto name = referenced_name(reference)) node.after.emplace_back(*name);
        }
    }
    return nodes;
}

}  // namespace

Error JobFile::locate(Error error) const {
    const auto job = std::ranges::find_if(jobs, [&](const NamedJob& each) {
        return error.message.starts_with(about_graph_job(each.name, {}).message);
    });
    if (job != jobs.end()) error.message = fmt::format("{}:{}: {}", path, job->line, error.message);
    return error;
}

Expected<JobFile> parse_job_file(std::string_view text, const std::string& file, const std::string& folder) {
    try {
        const TomlFile parsed(text, file, Errc::invalid_argument);
        JobFile read = JobFileReader(parsed, folder).read();
        read.path = file;
        if (const auto order = dependency_order(graph_of(read)); !order)
            return tl::unexpected(read.locate(order.error()));
        return read;
    } catch (const Failure& failure) {
        return tl::unexpected(failure.error());
    }
}

}  // namespace cgjob::config
