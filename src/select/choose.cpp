#include "select/choose.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/text.hpp"
#include "inventory/answer.hpp"
#include "select/closest.hpp"
#include "select/sets.hpp"

namespace wg::select {
namespace {

// Below 0 where no memory figure is known.
std::int64_t memory_for_a_job(const Candidate& candidate) {
    const auto jobs = static_cast<std::int64_t>(candidate.jobs);
    const auto available = candidate.device->facts.integer(Key::memory_available);
    return available ? *available / (jobs + 1) : -1 - jobs;
}

// Higher is better. Where no memory figure tells two apart, jobs still spread over them. A process stays
// where it has memory already.
auto merit_of(const Candidate& candidate) {
    const Facts& facts = candidate.device->facts;
    const auto jobs = static_cast<std::int64_t>(candidate.jobs);
    return std::tuple(-class_of(*candidate.device), candidate.allocated > 0, memory_for_a_job(candidate),
                      -jobs, facts.integer(Key::memory_total));
}

std::vector<Candidate> no_worse_than(Match worst, std::vector<Candidate> candidates) {
    std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.match > worst; });
    return candidates;
}

// Whether closeness may decide between the two. Where no size was asked for even a full GPU fits, so there
// they must offer the same memory, give or take a tenth.
bool are_on_a_par(const Selection& selection, const Candidate& a, const Candidate& b) {
    if (lead_in_order(selection, a, b) != 0 || class_of(*a.device) != class_of(*b.device) ||
        (a.allocated > 0) != (b.allocated > 0))
        return false;
    const auto [less, more] = std::minmax({memory_for_a_job(a), memory_for_a_job(b)});
    return selection.wants_memory() || less >= more - std::max<std::int64_t>(more, 0) / 10;
}

// Improves on `first`, the first usable set of `ranked`. Those that are well ahead of its last device stay,
// and those that are well behind stay out.
std::vector<Candidate> bring_closer(const Selection& selection, const std::vector<Candidate>& ranked,
                                    std::vector<Candidate> first) {
    if (first.size() < 2) return first;
    const auto is_on_a_par = [&](const Candidate& other) {
        return are_on_a_par(selection, other, first.back());
    };
    std::vector<Candidate> pool = able_to_join(first, ranked);
    const auto peers = std::ranges::find_if(pool, is_on_a_par);
    const auto required = static_cast<std::size_t>(peers - pool.begin());
    pool.erase(std::find_if_not(peers, pool.end(), is_on_a_par), pool.end());
    if (pool.size() <= first.size()) return first;
    std::vector<Candidate> closest = closest_set(pool, required, first.size());
    return can_use_together(closest) ? closest : first;
}

std::vector<Candidate> best_first(const Selection& selection, std::vector<Candidate> candidates) {
    std::ranges::stable_sort(candidates,
                             [&](const auto& a, const auto& b) { return is_better(selection, a, b); });
    return candidates;
}

std::vector<Candidate> roomiest_first(std::vector<Candidate> candidates) {
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::room);
    return candidates;
}

// The roomiest devices tell how few will do. Any so many of the pool would do too, and the usual rules choose
// there.
std::vector<Candidate> fewest_with_total(const Selection& selection, const std::vector<Candidate>& ranked) {
    const std::vector<Candidate> roomiest = roomiest_first(ranked);
    std::vector<Candidate> fewest = first_enough(selection, roomiest, &Candidate::room);
    if (fewest.empty()) return {};

    std::vector<Candidate> pool = able_to_join(fewest, roomiest);
    std::erase_if(
        pool, [&](const Candidate& other) { return other.device->vendor() != fewest[0].device->vendor(); });
    std::int64_t least_together = 0;
    for (std::size_t place = 0; place < pool.size(); ++place) {
        least_together += pool[place].room - (place < fewest.size() ? 0 : pool[place - fewest.size()].room);
        if (place >= fewest.size() && least_together < *selection.total_memory) pool.resize(place);
    }
    pool = best_first(selection, std::move(pool));

    std::vector<Candidate> first = first_enough({.count = fewest.size()}, pool);
    std::vector<Candidate> chosen = first.empty() ? best_first(selection, std::move(fewest))
                                                  : bring_closer(selection, pool, std::move(first));
    share_out(*selection.total_memory, chosen);
    return chosen;
}

std::string list_reasons(const std::vector<Candidate>& candidates) {
    std::size_t number_width = 0;
    std::size_t name_width = 0;
    for (const Candidate& candidate : candidates) {
        number_width = std::max(number_width, candidate.device->number().size());
        name_width = std::max(name_width, candidate.device->display_name().size());
    }
    std::string lines;
    for (const Candidate& candidate : candidates) {
        lines += wg::format("\n  {:<{}}  {:<{}}  {}", candidate.device->number(), number_width,
                            candidate.device->display_name(), name_width,
                            candidate.reason.empty() ? "matches" : candidate.reason);
    }
    return lines;
}

Error with_caveats(bool is_sure, std::string message, const Inventory& inventory) {
    for (const std::string& caveat : caveats(inventory)) message += "\nwarning: " + caveat;
    return {is_sure ? Failure::no_match : Failure::unknown, std::move(message)};
}

Error too_little(const Selection& selection, const Inventory& inventory,
                 const std::vector<Candidate>& candidates) {
    const bool is_sure = std::ranges::none_of(candidates, [&](const Candidate& candidate) {
        return candidate.match == Match::cannot_tell ||
               (candidate.match == Match::yes &&
                answer(inventory, candidate.device, Key::memory_available).quality == Quality::at_least);
    });
    return with_caveats(
        is_sure,
        wg::format("{} GPUs that one process can use together have {} available in all{}",
                   is_sure ? "no" : "cannot tell which", selection.memory_as_typed, list_reasons(candidates)),
        inventory);
}

Error too_few(const Selection& selection, const Inventory& inventory,
              const std::vector<Candidate>& candidates) {
    if (candidates.empty()) return no_gpu_error(inventory);
    if (selection.total_memory) return too_little(selection, inventory, candidates);
    const auto fitting =
        static_cast<std::size_t>(std::ranges::count(candidates, Match::yes, &Candidate::match));
    const auto open =
        static_cast<std::size_t>(std::ranges::count(candidates, Match::cannot_tell, &Candidate::match));
    const bool is_sure = fitting + open < selection.count;
    const std::string wanted =
        selection.count > 1 ? wg::format("{} GPUs are wanted, and ", selection.count) : "";
    std::string subject = fitting > 0 ? wg::format("each of only {}", fitting) : "no GPU";
    if (fitting == 1) subject = "only one";
    if (!is_sure) subject = "cannot tell which GPU";
    return with_caveats(is_sure,
                        wg::format("{}{} {}{}", is_sure ? wanted : "", subject, describe(selection),
                                   list_reasons(candidates)),
                        inventory);
}

}  // namespace

int class_of(const Device& device) {
    if (!device.is_gpu()) return 2;
    return device.facts.boolean(Key::integrated) == true ? 1 : 0;
}

int lead_in_order(const Selection& selection, const Candidate& a, const Candidate& b) {
    if (!selection.order || !a.order_value || !b.order_value) return 0;
    const auto [key, most_first] = *selection.order;
    return compare_values(key, *a.order_value, *b.order_value) * (most_first ? 1 : -1);
}

bool is_better(const Selection& selection, const Candidate& a, const Candidate& b) {
    const int lead = lead_in_order(selection, a, b);
    return lead != 0 ? lead > 0 : merit_of(a) > merit_of(b);
}

bool is_better(const Selection& selection, const std::vector<Candidate>& a, const std::vector<Candidate>& b) {
    if (a.size() != b.size()) return selection.takes_all ? a.size() > b.size() : a.size() < b.size();
    return is_better(selection, a.back(), b.back());
}

Result<std::vector<Candidate>> choose(const Selection& selection, const Inventory& inventory,
                                      const std::vector<Candidate>& candidates) {
    const std::vector<Candidate> ranked = best_first(selection, no_worse_than(Match::yes, candidates));
    if (ranked.size() < selection.count) return tl::unexpected(too_few(selection, inventory, candidates));
    if (selection.takes_all) return all_usable(ranked);

    std::vector<Candidate> chosen = selection.total_memory
                                        ? fewest_with_total(selection, ranked)
                                        : bring_closer(selection, ranked, first_enough(selection, ranked));
    if (!chosen.empty()) return chosen;
    if (selection.total_memory) return tl::unexpected(too_few(selection, inventory, candidates));
    return fail(Failure::no_match,
                "{} GPUs are wanted, and one process cannot use so many of these together{}", selection.count,
                list_reasons(candidates));
}

bool could_ever_fit(const Selection& selection, const std::vector<Candidate>& candidates) {
    return !first_enough(selection, no_worse_than(Match::not_now, candidates)).empty();
}

std::vector<std::string> ids_of(const std::vector<Candidate>& candidates) {
    std::vector<std::string> ids;
    for (const Candidate& candidate : candidates) ids.emplace_back(candidate.device->id());
    return ids;
}

}  // namespace wg::select
