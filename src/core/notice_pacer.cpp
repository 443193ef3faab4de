#include "cgjob/core/notice_pacer.hpp"

namespace cgjob {
namespace {

std::string_view whole_characters(std::string_view text, std::size_t most_bytes) {
    if (text.size() <= most_bytes) return text;
    while (most_bytes > 0 && (static_cast<unsigned char>(text[most_bytes]) & 0xc0) == 0x80) --most_bytes;
    return text.substr(0, most_bytes);
}

}  // namespace

void NoticePacer::hear(std::string_view line) {
    constexpr std::string_view status = "STATUS=";
    if (line == "READY=1") said_.ready = true;
    if (line.starts_with(status)) said_.status = whole_characters(line.substr(status.size()), longest_status);
}

std::optional<MonoTime> NoticePacer::due() const {
    if (said_.ready != told_.ready) return MonoTime();
    return said_.status != told_.status ? std::optional(next_status_at_) : std::nullopt;
}

const report::Notice& NoticePacer::tell(MonoTime now) {
    if (said_.status != told_.status) next_status_at_ = now + status_interval;
    told_ = said_;
    return told_;
}

}  // namespace cgjob
