#pragma once

#include <string>
#include <string_view>

// The parts of the man pages that are made from the programs' own tables, in scdoc's markup.
namespace cgjob::manual {

// By the name that stands between two @ in a page's source, such as "verbs".
std::string listing(std::string_view name);

// The methods, signals and properties in D-Bus introspection XML, each with the comment before it.
std::string interface_listing(std::string_view xml);

}  // namespace cgjob::manual
