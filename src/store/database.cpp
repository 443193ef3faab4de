#include "cgjob/store/database.hpp"

#include <sqlite3.h>

#include <cerrno>
#include <system_error>

namespace cgjob::store {

Rows::~Rows() {
    if (statement_ == nullptr) return;
    sqlite3_reset(statement_);
    sqlite3_clear_bindings(statement_);
}

bool Rows::next() {
    column_ = 0;
    return database_->check(sqlite3_step(statement_)) == SQLITE_ROW;
}

void Rows::bind_bytes(int index, std::string_view bytes) {
    // A null pointer would bind NULL.
    const char* data = bytes.empty() ? "" : bytes.data();
    database_->check(sqlite3_bind_blob64(statement_, index, data, bytes.size(), SQLITE_TRANSIENT));
}

void Rows::bind_number(int index, std::int64_t number) {
    database_->check(sqlite3_bind_int64(statement_, index, number));
}

void Rows::bind_rest_of(const Rows& other) {
    for (int index = 1; index <= sqlite3_bind_parameter_count(statement_); ++index) {
        database_->check(sqlite3_bind_value(
            statement_, index, sqlite3_column_value(other.statement_, other.column_ + index - 1)));
    }
}

std::string_view Rows::bytes_at(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

std::int64_t Rows::number_at(int column) const {
    return sqlite3_column_int64(statement_, column);
}

bool Rows::is_null(int column) const {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

Database::Database(std::string path, bool create)
    : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
    // Counting its memory takes SQLite a lock for each allocation. It ignores this once it is in use.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3* connection = nullptr;
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    const int status = sqlite3_open_v2(path_.c_str(), &connection, flags, nullptr);
    connection_.reset(connection);
    check(status);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    // Someone may look at the store with the sqlite3 shell.
    sqlite3_busy_timeout(connection, 1000);
}

void Database::drop_cache() {
    sqlite3_db_release_memory(connection_.get());
}

void Database::trust() {
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

int Database::check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
    const int cause =
        status == SQLITE_IOERR || status == SQLITE_CANTOPEN ? sqlite3_system_errno(connection_.get()) : 0;
    std::string reason = sqlite3_errmsg(connection_.get());
    if (cause != 0) reason += fmt::format(" ({})", std::generic_category().message(cause));
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
        throw StorageFailure({Errc::bad_store, fmt::format("the store {} is damaged: {}", path_, reason)});
    }
    if (status == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT) {
        throw StorageFailure(
            {Errc::disk_full,
             fmt::format("the disk of {} is full; free some space, or run `cgjob clean`", path_)});
    }
    throw StorageFailure({Errc::storage, fmt::format("the store {} failed: {}", path_, reason)});
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
    if (++statements_run_ % 65536 == 0 && on_progress_) on_progress_();
    if (const auto kept = statements_.find(sql); kept != statements_.end()) return kept->second.get();
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                             SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
    statements_.emplace(sql, Statement(statement, sqlite3_finalize));
    return statement;
}

void Database::execute(const std::string& script) {
    check(sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::last_row() const {
    return sqlite3_last_insert_rowid(connection_.get());
}

std::int64_t Database::changes() const {
    return sqlite3_total_changes64(connection_.get());
}

bool Database::in_transaction() const {
    return sqlite3_get_autocommit(connection_.get()) == 0;
}

void Database::begin() {
    if (!in_transaction()) query("BEGIN IMMEDIATE").next();
}

void Database::commit() {
    if (in_transaction()) query("COMMIT").next();
}

// After some failures SQLite has rolled back by itself.
void Database::rollback() {
    if (in_transaction()) query("ROLLBACK").next();
}

}  // namespace cgjob::store
