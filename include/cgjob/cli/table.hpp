#pragma once

#include <span>
#include <string>
#include <vector>

namespace cgjob::cli {

struct Column {
    const char* heading;
    bool numeric = false;
    // If not 0, the column is cut to fit a terminal, at first to no less than this share of its width.
    double share = 0;
};

// Aligned columns on stdout. Nothing is cut unless that is a terminal.
class Table {
public:
    using Row = std::vector<std::string>;

    explicit Table(std::span<const Column> columns) : columns_(columns), widest_(columns.size()) {}

    // A long table is printed in parts: the headings come once, and a column does not get narrower.
    void print_rows(std::span<const Row> rows);

private:
    std::span<const Column> columns_;
    Row widest_;  // each column's longest cell so far
    bool begun_ = false;
};

}  // namespace cgjob::cli
