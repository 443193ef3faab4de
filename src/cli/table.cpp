#include "cgjob/cli/table.hpp"

#include "cgjob/cli/console.hpp"

namespace cgjob::cli {
namespace {

constexpr std::size_t narrowest_prose = 20;

std::optional<std::size_t> terminal_columns() {
    const auto terminal = terminal_size();
    return terminal ? std::optional(terminal->columns) : std::nullopt;
}

}  // namespace

Table::Table(std::span<const Column> columns) : layout_(columns, terminal_columns()) {}

void Table::print_rows(std::span<const Row> rows) {
    if (rows.empty()) return;
    const bool in_colour = wants_colour();
    const bool moved = layout_.admit(rows);
    std::string text;
    if (!std::exchange(begun_, true) || (moved && terminal_size()))
        text = rendered(layout_.headings(), in_colour);
    for (const Row& row : rows) text += rendered(layout_.line(row), in_colour);
    print(text);
}

void print_labelled(Line label, const Span& value, Flow flow) {
    std::size_t indent = 0;
    for (const Span& span : label) indent += width_of(span.text);
    const auto columns = terminal_columns();
    const bool wraps = flow == Flow::prose && columns >= indent + narrowest_prose;
    for (auto& text : wraps ? wrapped(value.text, *columns - indent) : std::vector{value.text}) {
        label.push_back({std::move(text), value.tone});
        print(rendered(label, wants_colour()));
        label = {{std::string(indent, ' ')}};
    }
}

}  // namespace cgjob::cli
