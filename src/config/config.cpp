#include "cgjob/config/config.hpp"

#include "cgjob/config/toml_file.hpp"
#include "cgjob/core/capacity.hpp"

namespace cgjob::config {
namespace {

const Option<DiskPolicy> disk_option_rows[] = {
    {{"keep-free", OptionKind::number, "SIZE", "", "Take no jobs or output with less of the disk free"},
     [](DiskPolicy& disk, std::string_view word) { return assign(disk.keep_free, parse_size(word)); }},
};

const toml::table& table_at(const TomlFile& file, std::string_view name) {
    static const toml::table none;
    const auto entry = file.root().find(name);
    return entry != file.root().end() ? file.table(entry->first, entry->second) : none;
}

template <class Target>
Target read_table(const TomlFile& file, std::string_view name, OptionTable<Target> options) {
    return must(resolve_options(options, file.options(table_at(file, name), options)));
}

Config read_config(const TomlFile& file) {
    file.allow_only(file.root(), std::to_array<std::string_view>(
                                     {"queues", "resources", "stop", "disk", "retention", "users"}));
    Config config{.stop = read_table(file, "stop", stop_options()),
                  .disk = read_table<DiskPolicy>(file, "disk", disk_option_rows),
                  .retention = read_table(file, "retention", retention_options()),
                  .users = read_table(file, "users", quota_options())};
    for (const auto& [name, node] : table_at(file, "resources")) {
        config.resources[std::string(name.str())] = file.checked(
            name.source(),
            resolve_resource(name.str(), file.options(file.table(name, node), resource_options())));
    }
    for (const auto& [name, node] : table_at(file, "queues")) {
        OptionTexts& texts = config.queues[file.checked(name.source(), parse_queue_name(name.str()))];
        texts = file.options(file.table(name, node), queue_options());
        file.checked(name.source(), check_executor(texts));
    }
    file.checked(file.root().source(), capacity::check(config.queues.size(), capacity::queues, "queues"));
    return config;
}

}  // namespace

Expected<Config> parse_config(std::string_view text, const std::string& file) {
    try {
        return read_config(TomlFile(text, file, Errc::invalid_config));
    } catch (const Failure& failure) {
        return tl::unexpected(failure.error());
    }
}

}  // namespace cgjob::config
