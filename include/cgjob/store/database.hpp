#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>

#include "cgjob/core/error.hpp"
#include "cgjob/core/ids.hpp"
#include "cgjob/core/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace cgjob::store {

// Any failure of SQLite: Errc::disk_full, Errc::bad_store for a damaged file, or else Errc::storage.
// The open transaction is then in an unknown state, and must be rolled back.
class StorageFailure : public Failure {
public:
    using Failure::Failure;
};

class Database;

// A statement that is under way. Strings are bound and read as blobs, so any bytes fit.
class Rows {
public:
    Rows(Database& database, sqlite3_stmt* statement) : database_(&database), statement_(statement) {}
    Rows(Rows&& other) noexcept
        : database_(other.database_), statement_(std::exchange(other.statement_, nullptr)) {}
    ~Rows();

    bool next();

    template <class T>
    void bind(int index, const T& value) {
        if constexpr (std::is_convertible_v<T, std::string_view>) {
            bind_bytes(index, value);
        } else if constexpr (std::is_same_v<T, WallTime>) {
            bind_number(index, value.time_since_epoch().count());
        } else if constexpr (std::is_class_v<T>) {
            bind(index, value.value);
        } else {
            bind_number(index, static_cast<std::int64_t>(value));
        }
    }

    // What is not bound is NULL.
    template <class T>
    void bind(int index, const std::optional<T>& value) {
        if (value) bind(index, *value);
    }

    // Binds the columns of the other's row that are not read yet.
    void bind_rest_of(const Rows& other);

    // Fills each from the next column of the row.
    template <class... Ts>
    void read(Ts&... values) {
        (read_column(values), ...);
    }

    template <class T>
    T get() {
        T value{};
        read(value);
        return value;
    }

private:
    template <class T>
    void read_column(T& value) {
        if constexpr (std::is_same_v<T, std::string>) {
            value = bytes_at(column_++);
        } else if constexpr (std::is_same_v<T, WallTime>) {
            value = WallTime(Duration(number_at(column_++)));
        } else if constexpr (std::is_class_v<T>) {
            read_column(value.value);
        } else {
            value = static_cast<T>(number_at(column_++));
        }
    }

    template <class T>
    void read_column(std::optional<T>& value) {
        if (is_null(column_)) {
            ++column_;
            value.reset();
        } else {
            read_column(value.emplace());
        }
    }

    void bind_bytes(int index, std::string_view bytes);
    void bind_number(int index, std::int64_t number);
    [[nodiscard]] std::string_view bytes_at(int column) const;
    [[nodiscard]] std::int64_t number_at(int column) const;
    [[nodiscard]] bool is_null(int column) const;

    Database* database_;
    sqlite3_stmt* statement_;
    int column_ = 0;
};

// One SQLite connection. The first `write` opens a transaction, which lasts until `commit`.
class Database {
public:
    Database(std::string path, bool create);

    [[nodiscard]] const std::string& path() const { return path_; }

    // Statements are prepared once and kept, so each text must come from a small set, and cannot be
    // under way twice at once.
    template <class... Ts>
    Rows query(std::string_view sql, const Ts&... values) {
        Rows rows(*this, prepared(sql));
        [[maybe_unused]] int index = 0;
        (rows.bind(++index, values), ...);
        return rows;
    }

    // The first column of the first row; none if that is NULL or there is no row.
    template <class T, class... Ts>
    std::optional<T> value(std::string_view sql, const Ts&... values) {
        Rows rows = query(sql, values...);
        return rows.next() ? rows.get<std::optional<T>>() : std::nullopt;
    }

    template <class... Ts>
    void write(std::string_view sql, const Ts&... values) {
        begin();
        for (Rows rows = query(sql, values...); rows.next();) {
        }
    }

    // Several statements, with no transaction of its own.
    void execute(const std::string& script);

    [[nodiscard]] std::int64_t last_row() const;
    // Rises with every row that is written.
    [[nodiscard]] std::int64_t changes() const;

    [[nodiscard]] bool in_transaction() const;
    void commit();
    void rollback();

    // Called now and then while much is being read or written.
    void on_progress(std::function<void()> handler) { on_progress_ = std::move(handler); }

    void drop_cache();

    // Until this is called, closing the connection writes nothing to the file.
    void trust();

    // Throws StorageFailure unless the status is one of success.
    int check(int status) const;  // NOLINT(*-nodiscard)

private:
    struct TextHash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

    sqlite3_stmt* prepared(std::string_view sql);
    void begin();

    std::string path_;
    std::function<void()> on_progress_;
    std::uint64_t statements_run_ = 0;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::unordered_map<std::string, Statement, TextHash, std::equal_to<>> statements_;
};

}  // namespace cgjob::store
