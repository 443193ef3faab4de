#include "cgjob/cli/columns.hpp"

#include <algorithm>

namespace cgjob::cli {
namespace {

constexpr std::size_t column_gap = 2;

std::size_t total_width(std::span<const std::size_t> widths) {
    std::size_t total = 0;
    for (const std::size_t width : widths) total += width > 0 ? width + column_gap : 0;
    return total - std::min(total, column_gap);
}

}  // namespace

Layout::Layout(std::span<const Column> columns, std::optional<std::size_t> room)
    : columns_(columns), room_(room), telling_(columns.size()), widths_(columns.size()) {
    for (const Column& column : columns) wanted_.push_back(width_of(column.heading));
}

bool Layout::admit(std::span<const Row> rows) {
    for (const Row& row : rows) {
        for (std::size_t at = 0; at < columns_.size(); ++at) {
            wanted_[at] = std::max(wanted_[at], width_of(row.at(at).text));
            if (row[at].tone != Tone::faint) telling_[at] = true;
        }
    }
    const auto earlier = std::exchange(widths_, room_ ? fitted_widths() : wanted_);
    return !std::equal(earlier.begin(), earlier.end() - 1, widths_.begin());
}

std::vector<std::size_t> Layout::fitted_widths() const {
    const auto least = [&](std::size_t at) {
        return columns_[at].least > 0 ? std::min(columns_[at].least, wanted_[at]) : wanted_[at];
    };
    std::vector<std::size_t> widths;
    std::vector<std::pair<int, std::size_t>> spares;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
        widths.push_back(columns_[at].dispensable > 0 ? 0 : least(at));
        if (columns_[at].dispensable > 0 && telling_[at]) spares.emplace_back(columns_[at].dispensable, at);
    }
    std::ranges::sort(spares);
    for (const auto& [rank, at] : spares) {
        if (total_width(widths) + column_gap + least(at) <= room_) widths[at] = least(at);
    }
    // What is left goes round to those that want more, and the last has two turns.
    for (bool grew = true; grew;) {
        grew = false;
        for (std::size_t turn = 0; turn <= widths.size() && total_width(widths) < room_; ++turn) {
            const std::size_t at = std::min(turn, widths.size() - 1);
            if (widths[at] == 0 || widths[at] == wanted_[at]) continue;
            ++widths[at];
            grew = true;
        }
    }
    return widths;
}

Line Layout::headings() const {
    Row row;
    for (const Column& column : columns_) row.push_back({column.heading, Tone::strong});
    return line(row);
}

Line Layout::line(const Row& row) const {
    Line spans;
    std::size_t blanks = 0;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
        if (widths_[at] == 0) continue;
        std::string text = cut_to(row[at].text, widths_[at]);
        const std::size_t padding = widths_[at] - width_of(text);
        spans.push_back({std::string(blanks + (columns_[at].numeric ? padding : 0), ' ')});
        spans.push_back({std::move(text), row[at].tone});
        blanks = column_gap + (columns_[at].numeric ? 0 : padding);
    }
    return room_ ? cut_to(std::move(spans), *room_) : spans;
}

}  // namespace cgjob::cli
