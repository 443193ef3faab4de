// A build tool. It copies the source of a man page from stdin to stdout, with a listing in place of each
// line "@NAME@", and the members of a D-Bus interface in place of each line "@PATH.xml@".
#include <fcntl.h>

#include <iostream>

#include "cgjob/manual/listings.hpp"
#include "cgjob/sys/fd.hpp"

namespace cgjob::manual {
namespace {

std::string expanded(const std::string& line) {
    if (line.size() < 2 || !line.starts_with('@') || !line.ends_with('@')) return line + '\n';
    const std::string name = line.substr(1, line.size() - 2);
    if (!name.ends_with(".xml")) return listing(name);
    return interface_listing(sys::read_all(sys::open(AT_FDCWD, name, O_RDONLY).get()));
}

}  // namespace
}  // namespace cgjob::manual

int main() {
    try {
        for (std::string line; std::getline(std::cin, line);) std::cout << cgjob::manual::expanded(line);
        return std::cout.flush() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "cgjob-manual: " << error.what() << '\n';
        return 1;
    }
}
