#include "cgjob/store/specs.hpp"

#include <glib.h>

#include "cgjob/core/launch.hpp"
#include "cgjob/core/packed.hpp"

namespace cgjob::store {
namespace {

constexpr std::size_t most_resolved_specs = 32;

// Only a hint for finding a twin: the bytes are compared too.
std::uint32_t digest_of(std::string_view bytes) {
    const std::unique_ptr<GBytes, void (*)(GBytes*)> view(g_bytes_new_static(bytes.data(), bytes.size()),
                                                          g_bytes_unref);
    return g_bytes_hash(view.get());
}

}  // namespace

std::int64_t Specs::add_environment(const SharedText& variables) {
    if (latest_environment_ && latest_environment_->first == variables) return latest_environment_->second;
    const std::uint32_t digest = digest_of(variables.view());
    const auto twin = database_->value<std::int64_t>(
        "SELECT id FROM environments WHERE digest = ? AND variables = ?", digest, variables.view());
    if (!twin)
        database_->write("INSERT INTO environments(digest, variables) VALUES(?, ?)", digest,
                         variables.view());
    return latest_environment_.emplace(variables, twin.value_or(database_->last_row())).second;
}

SpecId Specs::add(const Spec& spec, const JobOptions& options) {
    if (latest_ && latest_->first == spec) return latest_->second;
    const std::int64_t environment = add_environment(spec.environment);
    const std::string packed = pack_options(spec.options);
    const std::uint64_t counted =
        meter_->countable(spec.uid, Meter::row_bytes + spec.environment.view().size() + packed.size());
    meter_->add(spec.uid, counted);
    database_->write(
        "INSERT INTO specs VALUES(NULL, ?, ?, ?, ?, nullif(?, x''), ?, ?, ?, nullif(?, x''), nullif(?, x''), "
        "nullif(?, x''), ?, ?)",
        environment, spec.uid, spec.batch, options.queue, options.name, options.rm, spec.stdin_passed,
        spec.is_on_idle, options.key, spec.command_digest, options.singleton, counted, packed);
    return latest_.emplace(spec, SpecId{database_->last_row()}).second;
}

void Specs::report_unreadable(std::string_view reason) const {
    throw StorageFailure({Errc::bad_store, fmt::format("the store {} is damaged: a job's options: {}",
                                                       database_->path(), reason)});
}

Specs::Resolved Specs::read(SpecId id) {
    auto row = database_->query(
        "SELECT options, uid, batch, stdin_passed, is_on_idle, command_digest FROM specs WHERE id = ?", id);
    if (!row.next()) report_unreadable("they are missing");
    Spec spec{unpack_options(row.get<std::string>())};
    row.read(spec.uid, spec.batch, spec.stdin_passed, spec.is_on_idle, spec.command_digest);
    auto options = resolve_options(job_options(), spec.options);
    if (!options) report_unreadable(options.error().message);
    return {std::move(spec), std::move(*options)};
}

std::shared_ptr<const Specs::Resolved> Specs::resolve_bare(SpecId id) {
    const auto kept = resolved_.find(id);
    return kept != resolved_.end() ? kept->second : std::make_shared<const Resolved>(read(id));
}

std::shared_ptr<const Specs::Resolved> Specs::resolve(SpecId id) {
    if (const auto kept = resolved_.find(id); kept != resolved_.end()) return kept->second;
    Resolved resolved = read(id);
    const auto variables = database_->value<std::string>(
        "SELECT variables FROM specs JOIN environments ON environments.id = environment WHERE specs.id = ?",
        id);
    if (!variables) report_unreadable("its environment is missing");
    resolved.spec.environment = SharedText(*variables);
    resolved.options.environment = unpack(*variables);
    resolved.environment = job_environment(resolved.options);
    if (resolved_.size() >= most_resolved_specs) resolved_.clear();
    return resolved_[id] = std::make_shared<const Resolved>(std::move(resolved));
}

void Specs::release(SpecId id) {
    if (database_->value<bool>("SELECT 1 FROM jobs WHERE spec = ?", id)) return;
    latest_.reset();
    latest_environment_.reset();
    resolved_.erase(id);
    if (auto row = database_->query("SELECT uid, counted FROM specs WHERE id = ?", id); row.next()) {
        const auto uid = row.get<std::uint32_t>();
        meter_->subtract(uid, row.get<std::uint64_t>());
    }
    const auto environment = database_->value<std::int64_t>("SELECT environment FROM specs WHERE id = ?", id);
    database_->write(
        "DELETE FROM batches WHERE id = (SELECT batch FROM specs WHERE id = ?)"
        " AND NOT EXISTS (SELECT 1 FROM jobs WHERE id BETWEEN first AND last)",
        id);
    database_->write("DELETE FROM specs WHERE id = ?", id);
    database_->write(
        "DELETE FROM environments WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM specs WHERE environment = ?1)",
        environment);
}

}  // namespace cgjob::store
