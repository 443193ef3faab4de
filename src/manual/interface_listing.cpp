#include <fmt/format.h>
#include <glib.h>

#include <utility>
#include <vector>

#include "cgjob/core/error.hpp"
#include "cgjob/manual/listings.hpp"
#include "cgjob/manual/scdoc.hpp"

namespace cgjob::manual {
namespace {

struct Attributes {
    const char** names;
    const char** values;

    std::string_view operator[](std::string_view name) const {
        for (std::size_t at = 0; names[at] != nullptr; ++at) {
            if (names[at] == name) return values[at];
        }
        return "";
    }
};

class InterfaceReader {
public:
    void open(std::string_view element, Attributes attributes) {
        if (element == "interface") {
            comment_.clear();
        } else if (element == "arg") {
            (attributes["direction"] == "out" ? results_ : arguments_)
                .push_back(fmt::format("{} {}", attributes["type"], underlined(attributes["name"])));
        } else if (element != "annotation") {
            name_ = attributes["name"];
            type_ = attributes["type"];
        }
    }

    void close(std::string_view element) {
        if (element != "method" && element != "signal" && element != "property") return;
        std::string term = fmt::format("{} {}", element, bold(name_));
        term += element == "property" ? ": " + type_ : fmt::format("({})", fmt::join(arguments_, ", "));
        if (!results_.empty()) term += fmt::format(" -> {}", fmt::join(results_, ", "));
        markup_ += entry(term, std::exchange(comment_, ""));
        arguments_.clear();
        results_.clear();
    }

    void note(std::string_view text) {
        constexpr std::string_view opening = "<!--";
        constexpr std::string_view closing = "-->";
        if (!text.starts_with(opening)) return;
        // Of two comments in a row, the first is about several members.
        if (!comment_.empty()) markup_ += comment_ + "\n\n";
        comment_ = plain(text.substr(opening.size(), text.size() - opening.size() - closing.size()));
    }

    [[nodiscard]] const std::string& markup() const { return markup_; }

private:
    std::string markup_;
    std::string comment_;
    std::string name_;
    std::string type_;
    std::vector<std::string> arguments_;
    std::vector<std::string> results_;
};

constexpr GMarkupParser reader_callbacks{
    .start_element =
        [](GMarkupParseContext*, const char* element, const char** names, const char** values, void* reader,
           GError**) {
            static_cast<InterfaceReader*>(reader)->open(element, {names, values});
        },
    .end_element = [](GMarkupParseContext*, const char* element, void* reader,
                      GError**) { static_cast<InterfaceReader*>(reader)->close(element); },
    .passthrough =
        [](GMarkupParseContext*, const char* text, gsize size, void* reader, GError**) {
            static_cast<InterfaceReader*>(reader)->note({text, size});
        },
};

}  // namespace

std::string interface_listing(std::string_view xml) {
    InterfaceReader reader;
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&reader_callbacks, {}, &reader, nullptr);
    g_autoptr(GError) error = nullptr;
    if (g_markup_parse_context_parse(context, xml.data(), std::ssize(xml), &error) == FALSE ||
        g_markup_parse_context_end_parse(context, &error) == FALSE) {
        fail(Errc::invalid_argument, "{}", error->message);
    }
    return reader.markup();
}

}  // namespace cgjob::manual
