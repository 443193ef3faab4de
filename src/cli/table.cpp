#include "cgjob/cli/table.hpp"

#include <glib.h>
#include <libsmartcols.h>

#include <clocale>
#include <cstdlib>
#include <memory>

#include "cgjob/cli/console.hpp"
#include "cgjob/sys/fd.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

void add_table_line(libscols_table* table, const Table::Row& cells) {
    libscols_line* line = scols_table_new_line(table, nullptr);
    for (std::size_t index = 0; index < cells.size(); ++index) {
        sys::check_sd(scols_line_set_data(line, index, cells[index].c_str()), "lay out a table");
    }
}

}  // namespace

void Table::print_rows(std::span<const Row> rows) {
    if (rows.empty()) return;
    // The cells are UTF-8 whatever the user's locale, and their widths are measured by this one.
    std::setlocale(LC_CTYPE, "C.UTF-8");
    const std::unique_ptr<libscols_table, void (*)(libscols_table*)> owner(scols_new_table(),
                                                                           scols_unref_table);
    libscols_table* table = owner.get();
    const auto terminal = terminal_size();
    scols_table_set_termforce(table, terminal ? SCOLS_TERMFORCE_ALWAYS : SCOLS_TERMFORCE_NEVER);
    if (terminal) scols_table_set_termwidth(table, terminal->columns);
    scols_table_set_column_separator(table, "  ");
    // Its own escapes would spoil a quoted command.
    scols_table_enable_noencoding(table, 1);

    for (const Column& column : columns_) {
        scols_table_new_column(
            table, column.heading, column.share,
            (column.numeric ? SCOLS_FL_RIGHT : 0) | (column.share > 0 ? SCOLS_FL_TRUNC : 0));
    }
    // A later part is laid out with the headings and the widest earlier cells, which are then left off.
    const bool continued = std::exchange(begun_, true);
    if (continued) add_table_line(table, widest_);
    for (Row row : rows) {
        for (std::size_t index = 0; index < row.size(); ++index) {
            row[index] = sys::printable(row[index]);
            if (g_utf8_strlen(row[index].c_str(), -1) > g_utf8_strlen(widest_[index].c_str(), -1))
                widest_[index] = row[index];
        }
        add_table_line(table, row);
    }

    char* laid_out = nullptr;
    const int status = scols_print_table_to_string(table, &laid_out);
    const std::unique_ptr<char, void (*)(void*)> text_owner(laid_out, std::free);
    sys::check_sd(status, "lay out a table");
    std::string_view text = laid_out;
    if (continued) text.remove_prefix(text.find('\n', text.find('\n') + 1) + 1);
    print(fmt::format("{}\n", text));
}

}  // namespace cgjob::cli
