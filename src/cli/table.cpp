#include "cgjob/cli/table.hpp"

#include <glib.h>
#include <libsmartcols.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <memory>

#include "cgjob/cli/console.hpp"
#include "cgjob/sys/fd.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {

void Table::print_rows(std::span<const Row> rows) {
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
    scols_table_enable_noheadings(table, std::exchange(begun_, true) ? 1 : 0);

    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const Column& column = columns_[index];
        const bool cut = terminal && column.share > 0;
        widths_[index] = std::max(widths_[index], g_utf8_strlen(column.heading, -1));
        scols_table_new_column(table, column.heading,
                               cut ? column.share : static_cast<double>(widths_[index]),
                               (column.numeric ? SCOLS_FL_RIGHT : 0) | (cut ? SCOLS_FL_TRUNC : 0));
    }
    for (const Row& row : rows) {
        libscols_line* line = scols_table_new_line(table, nullptr);
        for (std::size_t index = 0; index < row.size(); ++index) {
            const std::string cell = sys::printable(row[index]);
            widths_[index] = std::max(widths_[index], g_utf8_strlen(cell.c_str(), -1));
            sys::check_sd(scols_line_set_data(line, index, cell.c_str()), "lay out a table");
        }
    }

    char* text = nullptr;
    const int status = scols_print_table_to_string(table, &text);
    const std::unique_ptr<char, void (*)(void*)> text_owner(text, std::free);
    sys::check_sd(status, "lay out a table");
    if (text != nullptr && *text != '\0') print(fmt::format("{}\n", text));
}

}  // namespace cgjob::cli
