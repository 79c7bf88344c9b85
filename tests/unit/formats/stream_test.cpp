#include "formats/recording/stream.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "formats/recording/recording.hpp"

namespace wg {
namespace {

// Alike in all but their figures, as a cluster's nodes are, so that the parts of two lines often make JSON.
Snapshot cluster_node(int number) {
    Response host{Source::host};
    host.host.set(Key::host_name, wg::format("node{}", number));
    Response nvml{Source::nvml};
    for (int index = 0; index < 8; ++index) {
        Observation& gpu = nvml.devices.emplace_back();
        for (const KeyInfo& row : all_keys()) {
            if (row.unit == Unit::bytes) gpu.facts.set(row.key, 20 * GiB + number * MiB + index);
        }
        gpu.processes.emplace(20, Process{number, MiB, "someone", "python, {\"whichgpu\": x"});
    }
    return {.time = 1'700'000'000, .responses = {host, nvml}};
}

enum class Labels { none, mpirun, srun };

struct Launch {
    std::vector<Snapshot> nodes;
    std::vector<std::string> outputs;

    explicit Launch(int count) {
        for (int number = 0; number < count; ++number) {
            outputs.push_back(
                write_recording(nodes.emplace_back(cluster_node(number)), wg::format("n{}", number)));
        }
    }

    // Takes pieces of the tasks' output in random order, as a launcher does.
    [[nodiscard]] std::string mixed(unsigned seed, std::size_t shortest, std::size_t longest,
                                    Labels labels = Labels::none) const {
        std::mt19937 random(seed);
        std::vector<std::string_view> left(outputs.begin(), outputs.end());
        std::string stream;
        while (std::any_of(left.begin(), left.end(), [](auto rest) { return !rest.empty(); })) {
            const std::size_t task = random() % left.size();
            const std::string_view piece =
                left[task].substr(0, shortest + random() % (longest - shortest + 1));
            for (std::size_t i = 0; i < piece.size(); ++i) {
                const bool is_start = i == 0 || piece[i - 1] == '\n';
                if (is_start && labels == Labels::mpirun) stream += wg::format("[1,{}]<stdout>:", task);
                if (is_start && labels == Labels::srun) stream += wg::format("{:2}: ", task);
                stream += piece[i];
                if (labels == Labels::srun && i + 1 == piece.size() && piece[i] != '\n') stream += '\n';
            }
            left[task].remove_prefix(piece.size());
        }
        return stream;
    }

    // The faults. Whatever is read must be exactly one of the nodes.
    [[nodiscard]] std::vector<std::string> faults_in(std::string_view text) const {
        RecordingStream stream;
        stream.add(text);
        std::vector<std::string> faults;
        std::size_t good = 0;
        for (const Result<Snapshot>& read : stream.finish()) {
            if (!read) faults.push_back(read.error().message);
            if (read) good += 1;
            EXPECT_TRUE(!read || std::count(nodes.begin(), nodes.end(), *read) == 1);
        }
        EXPECT_GE(good + faults.size(), nodes.size());
        return faults;
    }
};

TEST(Stream, LinesAreShortEnoughForEveryLauncher) {
    const Launch launch(1);
    for (const std::string_view line : split(launch.outputs[0], '\n')) EXPECT_LE(line.size(), 500U);
}

TEST(Stream, LinesTornAnywhereAreMended) {
    const Launch launch(4);
    for (unsigned seed = 0; seed < 12; ++seed) {
        const Labels labels = seed % 2 ? Labels::mpirun : Labels::none;
        EXPECT_THAT(launch.faults_in(launch.mixed(seed, 512, seed < 2 ? 512 : 1024, labels)),
                    testing::IsEmpty())
            << seed;
    }
}

TEST(Stream, SrunsLabelsMendLinesTornManyTimes) {
    const Launch launch(3);
    for (unsigned seed = 0; seed < 4; ++seed)
        EXPECT_THAT(launch.faults_in(launch.mixed(seed, 1, 400, Labels::srun)), testing::IsEmpty()) << seed;
}

TEST(Stream, MpirunsTagsMendLinesTornManyTimes) {
    const Launch launch(3);
    for (unsigned seed = 0; seed < 4; ++seed)
        EXPECT_THAT(launch.faults_in(launch.mixed(seed, 1, 400, Labels::mpirun)), testing::IsEmpty()) << seed;
}

TEST(Stream, TagsThatCannotBeTakenOutAreNeverReadAsAValue) {
    const Launch launch(1);
    std::string text = launch.outputs[0];
    const std::size_t name = text.find("someone");
    for (const std::size_t tear : {name + 4, name + 2}) text.insert(tear, "Tue Dec 29<stdout>:");
    EXPECT_THAT(launch.faults_in(text), testing::ElementsAre(testing::HasSubstr("checksum")));
}

TEST(Stream, ATasksOwnMessageWithinItsTornLineDoesNoHarm) {
    const Launch launch(1);
    std::string text;
    for (const std::string_view line : split(trim(launch.outputs[0]), '\n'))
        text += wg::format("0: {}\r\n0: a warning\r\n0: {}\r\n", line.substr(0, 20), line.substr(20));
    EXPECT_THAT(launch.faults_in(text), testing::IsEmpty());
}

// Nodes that are alike are all torn at the same place, and the tails then differ only in their sums.
void expect_every_tear_to_be_mended(const std::string& tag) {
    constexpr std::size_t tasks = 3;
    const Snapshot small{.time = 1, .responses = {cluster_node(0).responses.front()}, .warnings = {"a text"}};
    std::vector<std::string> outputs;
    for (std::size_t task = 0; task < tasks; ++task)
        outputs.push_back(write_recording(small, wg::format("n{}", task)));
    const std::size_t size = outputs[0].size();
    for (std::size_t tear = 1; tear < size; ++tear) {
        // The last task is torn elsewhere, so that each kind of head meets each kind of tail.
        const std::size_t tears[tasks] = {tear, tear, tear * 37 % size};
        RecordingStream stream;
        for (std::size_t task = 0; task < tasks; ++task) stream.add(outputs[task].substr(0, tears[task]));
        for (std::size_t i = 0; i < tasks; ++i) {
            const std::size_t task = (tear + i) % tasks;
            stream.add(tag + outputs[task].substr(tears[task]));
        }
        const auto read = stream.finish();
        ASSERT_EQ(read.size(), tasks) << tear;
        for (const Result<Snapshot>& one : read) ASSERT_TRUE(one == small) << tear;
    }
}

TEST(Stream, LikeLinesTornAtOnePlaceAreMendedInAnyOrder) { expect_every_tear_to_be_mended(""); }

TEST(Stream, ATagWithinATornLineDoesNoHarm) { expect_every_tear_to_be_mended("[1,2]<stdout>:"); }

TEST(Stream, ARecordingWrittenByHandNeedsNoSums) {
    const auto read = read_recording(R"({"whichgpu": "a", "recording": {"version": 1, "time": 5}}
        {"whichgpu": "a", "end": 1})");
    EXPECT_EQ(read.value().time, 5);
}

TEST(Stream, ALineOfEndlessMembersIsRefused) {
    std::string text = R"({"whichgpu": "a", "recording": {"version": 2)";
    for (int i = 0; i < 5000; ++i) text += wg::format(",\"{}\":0", i);
    EXPECT_THAT(read_recording(text + "}}").error().message, testing::HasSubstr("more than 4096 members"));
}

TEST(Stream, ASourceMayListAsManyDevicesAsTheLimit) {
    Response source{Source::sysfs};
    source.devices.resize(most_devices);
    Snapshot machine{.responses = {source, source}};
    machine.responses[1].source = Source::nvml;
    EXPECT_TRUE(read_recording(write_recording(machine, "a")) == machine);
    machine.responses.push_back({.source = Source::nvml, .devices = {{}}});
    EXPECT_THAT(read_recording(write_recording(machine, "a")).error().message,
                testing::HasSubstr("more than 4096 devices"));
}

TEST(Stream, TypedReasonsAndLongListsComeBack) {
    Response nvml{.source = Source::nvml, .reason = Reason::blocks_gpus, .error = 18, .ran_masked = true};
    nvml.only.emplace(100, "0000:3b:00.0");
    nvml.gpu_errors.assign(100, {"0000:3b:00.0", 15, Reason::lost});
    nvml.devices.emplace_back().facts.set_unknown(Key::memory_total, "it hangs", Reason::hung);
    nvml.devices.back().processes.emplace();
    const Snapshot machine{.responses = {nvml}, .reservations = {{.device = "GPU-1", .pci = "0000:3b:00.0"}}};
    EXPECT_TRUE(read_recording(write_recording(machine, "a")) == machine);
}

TEST(Stream, PiecesTooSmallToMendGiveFaultsAndNoFalseValue) {
    const Launch launch(3);
    for (unsigned seed = 0; seed < 4; ++seed)
        EXPECT_FALSE(launch.faults_in(launch.mixed(seed, 20, 400)).empty());
}

TEST(Stream, LabelsAndOtherOutputArePassedOver) {
    const Launch launch(2);
    const auto first = split(launch.outputs[0], '\n');
    const auto second = split(launch.outputs[1], '\n');
    std::string text = "srun: job 17 has been allocated resources\n";
    for (std::size_t i = 0; i + 1 < first.size(); ++i) {
        // srun --label ends a piece of a long line as if it were a line.
        text += wg::format(" 0: {}\n[1] {}\x1b[0m \r\nwarning: {{x}}\n 0: {}\n", first[i].substr(0, 30),
                           second.at(i), first[i].substr(30));
    }
    EXPECT_THAT(launch.faults_in(text), testing::IsEmpty());
}

TEST(Stream, ARecordingCutShortIsNamedAndTheNextCounts) {
    const Launch launch(2);
    EXPECT_THAT(launch.faults_in(launch.outputs[0].substr(0, 3001) + launch.outputs[1]),
                testing::ElementsAre(
                    testing::AllOf(testing::HasSubstr("of node0"), testing::HasSubstr("cut short"))));
}

TEST(Stream, AMissingLineIsNoticed) {
    Launch launch(1);
    std::string& text = launch.outputs[0];
    const auto start = text.find('\n', 2000);
    text.erase(start, text.find('\n', start + 1) - start);
    EXPECT_THAT(launch.faults_in(text), testing::ElementsAre(testing::HasSubstr("lines are missing")));
}

TEST(Stream, ARecordingChangedByHandIsRead) {
    std::string text = Launch(1).outputs[0];
    text.replace(text.find("\"node0"), 6, "\"renamed");
    EXPECT_EQ(host_of(read_recording(text).value()), "renamed");

    // Line numbers look like srun's labels.
    std::string numbered;
    std::size_t number = 0;
    for (const std::string_view line : split(text, '\n')) numbered += wg::format("{}: {}\n", ++number, line);
    EXPECT_EQ(host_of(read_recording(numbered).value()), "renamed");
}

}  // namespace
}  // namespace wg
