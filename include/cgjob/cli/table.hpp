#pragma once

#include <span>

#include "cgjob/cli/columns.hpp"

namespace cgjob::cli {

// Aligned columns on stdout. Nothing is cut or left out unless that is a terminal.
class Table {
public:
    explicit Table(std::span<const Column> columns);

    // A long table is printed in parts. On a terminal the headings come again if the columns have moved.
    void print_rows(std::span<const Row> rows);

private:
    Layout layout_;
    bool begun_ = false;
};

// A label and its value on stdout, in colour if that is wanted. On a terminal, prose is wrapped in line
// with its beginning, where text that may be pasted is left in one piece.
enum class Flow { prose, verbatim };
void print_labelled(Line label, const Span& value, Flow flow);

}  // namespace cgjob::cli
