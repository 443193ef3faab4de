// Made from the XML, so that a new method is tried too, and fails until its arguments are known here.
#include <sys/stat.h>

#include <cmath>
#include <regex>

#include "system/raw_call.hpp"
#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

struct Parameter {
    std::string type;
    std::string name;
};

using Parameters = std::vector<Parameter>;
using Values = std::vector<Json>;

const std::string kLongText(50'000, '9');
const Json kNone = Json::array();

Json only(const Json& item) {
    return Json::array({item});
}

std::map<std::string, Parameters> methods_with_parameters() {
    const std::string xml = read_file(fmt::format("{}/dbus/{}.xml", CGJOB_SOURCE_DIR, kManagerInterface));
    const std::regex element(R"re(<method name="(\w+)"|<arg type="([^"]+)" name="(\w+)" direction="in")re");
    std::map<std::string, Parameters> methods;
    Parameters* current = nullptr;
    for (std::sregex_iterator found(xml.begin(), xml.end(), element), end; found != end; ++found) {
        if (found->length(1) > 0) {
            current = &methods[found->str(1)];
        } else if (current != nullptr) {
            current->push_back({found->str(2), found->str(3)});
        }
    }
    return methods;
}

Json graph_job(const std::string& name, const Json& argv, const Json& options = kNone) {
    return Json::array({name, argv, options});
}

// With these alone, each call would go through, and most would change something.
Json good_value(const Parameter& parameter) {
    const auto& [type, name] = parameter;
    if (type == "a{sv}" || name == "settings") return kNone;
    if (type == "b") return 0;
    return Json{{"argv", only("true")},
                {"command", only("true")},
                {"commands", only(only("true"))},
                {"inputs", "/dev/shm/inputs"},
                {"jobs", only(graph_job("a", only("true")))},
                {"id", 2},
                {"ids", only(1)},
                {"after", 0},
                {"since", 0},
                {"limit", 10},
                {"attempt", 0},
                {"signal", "TERM"},
                {"name", "default"},
                {"mode", "interrupt"}}
        .at(name);
}

Values bad_dictionaries(const Words& keys) {
    const std::vector<Argument> values = {{"s", kLongText},
                                          {"ay", std::string("1\0", 2)},
                                          {"t", UINT64_MAX},
                                          {"x", INT64_MIN},
                                          {"d", 1e300},
                                          {"d", std::nan("")},
                                          {"as", only(kLongText)},
                                          {"o", "/"},
                                          {"(ii)", Json::array({1, 2})},
                                          {"a{sv}", kNone},
                                          {"v", Json::array({"s", "1"})}};
    Values dictionaries;
    for (const auto& key : {std::string(), std::string("colour"), kLongText})
        dictionaries.push_back(only(option_entry(key, "s", "1")));
    for (const auto& key : keys) {
        for (const auto& [type, value] : values) dictionaries.push_back(only(option_entry(key, type, value)));
    }
    return dictionaries;
}

class BadCallTest : public RunnerTest {
protected:
    // Job 1 is finished, 2 is queued and 3 is running.
    void SetUp() override {
        start();
        finished(submit("echo output"));
        submit("true", {"--hold"});
        submit_running(kForever);
        write_file("/dev/shm/inputs", std::string("a\0", 2));
        ASSERT_EQ(mkfifo(marker("fifo").c_str(), 0600), 0);
        const std::string help = must({"submit", "--help"});
        const std::regex flag("--([a-z-]+)");
        for (std::sregex_iterator found(help.begin(), help.end(), flag), end; found != end; ++found)
            job_keys_.push_back(found->str(1));
        ASSERT_THAT(job_keys_, Contains("timeout"));
        ASSERT_GE(methods_.size(), 25);
        before_ = everything();
    }

    Json everything() const {
        Bus bus = connect();
        const Reply page = bus.call("List", "a{sv}tu", 0, Id{0}, 0);
        return {{"daemon", daemon_pid()},
                {"state", manager_property("State")},
                {"jobs", column(page.at(0), "state")},
                {"last event", page.at(2)},
                {"queues", bus.call("ListQueues").at(0)}};
    }

    static std::vector<Argument> good_arguments(const Parameters& parameters) {
        std::vector<Argument> arguments;
        for (const Parameter& parameter : parameters)
            arguments.push_back({parameter.type, good_value(parameter)});
        return arguments;
    }

    // Any number is a place to page from, a size of page, or an attempt that is yet to come.
    static bool takes_any_value(const Parameter& parameter) {
        return parameter.name == "after" || parameter.name == "since" || parameter.name == "limit" ||
               parameter.name == "attempt";
    }

    Values bad_values(const Parameter& parameter) const {
        const auto& [type, name] = parameter;
        if (type == "b") return {};
        if (type == "u") return {UINT32_MAX, INT32_MAX};
        if (type == "t") return {UINT64_MAX, Id{1} << 63, INT64_MAX, Id{1} << 62};
        if (type == "at") return {kNone, only(0), only(UINT64_MAX), Json::array({1, INT64_MAX})};
        if (type == "s") return {kLongText, "\n"};
        if (type == "h") return {"/dev/zero", "/", marker("fifo").string()};
        if (type == "aas") return {only(kNone), Json::array({only("true"), only("")})};
        if (type == "aay") return {kNone, only(""), only(std::string("a\0b", 3))};
        if (name == "argv") return {kNone, only("")};
        if (type == "as") return {only(""), only(kLongText)};
        if (name == "selector") return bad_dictionaries({"ids", "queue", "name", "batch", "state", "result"});
        if (name == "settings")
            return bad_dictionaries(job_keys_ + Words{"slots", "paused", "max-cpu-pressure"});
        Values options = bad_dictionaries(job_keys_);
        if (name == "options") return options;
        if (name != "jobs") throw std::runtime_error("no bad values are known for " + name);
        const Json good = graph_job("a", only("true"));
        Values graphs = {only(graph_job("a", kNone)), only(graph_job(kLongText, only("true"))),
                         Json::array({good, good})};
        for (const Json& bad : options)
            graphs.push_back(Json::array({good, graph_job("b", only("true"), bad)}));
        return graphs;
    }

    const std::map<std::string, Parameters> methods_ = methods_with_parameters();
    Words job_keys_ = {"environment", "batch-slots", "halt-after", "token", "stdin-fd", "watch"};
    Json before_;
};

CGJOB_SUITE_OF(BadCalls, BadCallTest, Instance::system);

TEST_P(BadCalls, OfTheWrongShapeAreRefusedByEveryMethod) {
    const Argument stranger = {"(ii)", Json::array({1, 2})};
    for (const auto& [method, parameters] : methods_) {
        const auto good = good_arguments(parameters);
        std::vector<std::vector<Argument>> calls = {good};
        calls.back().push_back(stranger);
        for (std::size_t index = 0; index < good.size(); ++index) {
            calls.emplace_back(good.begin(), good.begin() + static_cast<std::ptrdiff_t>(index));
            calls.emplace_back(good).at(index) = stranger;
        }
        for (const auto& call : calls)
            EXPECT_EQ(raw_call(method, call).error, SD_BUS_ERROR_INVALID_ARGS) << method;
    }
    EXPECT_EQ(everything(), before_);
}

TEST_P(BadCalls, WithBadValuesGetANamedErrorFromEveryMethod) {
    const Words names = {"InvalidArgument", "UnknownOption", "LimitExceeded", "NoSuchJob", "NoSuchQueue"};
    for (const auto& [method, parameters] : methods_) {
        for (std::size_t index = 0; index < parameters.size(); ++index) {
            auto arguments = good_arguments(parameters);
            for (const Json& value : bad_values(parameters[index])) {
                arguments[index].value = value;
                const Reply reply = raw_call(method, arguments);
                if (reply.error.empty() && takes_any_value(parameters[index])) continue;
                const auto call = [&, &name = method] {
                    return fmt::format("{} {:.100}", name, value.dump());
                };
                EXPECT_THAT(names, Contains(reply.error)) << call() << ": " << reply.message.substr(0, 200);
                EXPECT_TRUE(!reply.message.empty() && reply.message.size() < kLongText.size() / 2) << call();
            }
        }
        ASSERT_EQ(everything(), before_) << method;
    }
}

TEST_P(BadCalls, DoNotMakeAnErrorThatIsTooLargeForTheBus) {
    // Each of these would be quoted as a replacement character of three bytes.
    const Json entry = option_entry("ids", "ay", std::string(12 << 20, '\x80'));
    const Reply reply = raw_call("Watch", {{"a{sv}", only(entry)}});
    EXPECT_THAT(reply.error, AnyOf("InvalidArgument", "LimitExceeded"));
    EXPECT_LT(reply.message.size(), 100'000);
}

}  // namespace
}  // namespace cgjob::test
