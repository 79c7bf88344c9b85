#include "select/spread.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "platform/affinity.hpp"
#include "platform/other_processes.hpp"
#include "platform/process.hpp"
#include "select/choose.hpp"
#include "select/closest.hpp"
#include "select/sets.hpp"

namespace wg::select {
namespace {

bool is_among(const std::vector<std::string>& ids, const Candidate& candidate) {
    return std::ranges::count(ids, candidate.device->id()) > 0;
}

bool is_near(const Candidate& candidate, const CpuList& allowed) {
    const CpuList nearest = parse_cpu_list(candidate.device->facts.text(Key::cpus)).value_or(CpuList{});
    return std::ranges::any_of(nearest, [&](int cpu) { return std::ranges::binary_search(allowed, cpu); });
}

// The devices that fit, or would fit later. Integrated ones count only where there is no other.
std::vector<Candidate> possible_for_ranks(std::vector<Candidate> candidates) {
    std::erase_if(candidates, [](const Candidate& each) { return each.match > Match::not_now; });
    int best_class = 2;
    for (const Candidate& each : candidates) best_class = std::min(best_class, class_of(*each.device));
    std::erase_if(candidates, [&](const Candidate& each) { return class_of(*each.device) > best_class; });
    return candidates;
}

// How many devices this rank's masks hide, which other ranks of its launch may see.
std::size_t hidden_for_others(const LocalRank& rank, const std::vector<Candidate>& candidates,
                              const Device& sample) {
    int hidden = 0;
    int visible = 0;
    for (const Candidate& each : candidates) {
        if (each.device->vendor() == sample.vendor() && class_of(*each.device) == class_of(sample))
            ++(each.device->is_hidden() ? hidden : visible);
    }
    if (rank.gpus) return static_cast<std::size_t>(std::clamp(*rank.gpus - visible, 0, hidden));
    return rank.has_own_masks ? static_cast<std::size_t>(hidden) : 0;
}

class Dealer {
public:
    Dealer(const Ranked& asker, const Selection& selection, const std::vector<Candidate>& candidates,
           const std::vector<const state::Entry*>& jobs)
        : asker_(asker),
          selection_(selection),
          jobs_(jobs),
          count_(selection.count),
          possible_(possible_for_ranks(candidates)),
          usable_(possible_) {
        // Ranks that may wait are dealt over busy GPUs too, or all would queue for the one that is free.
        if (!selection.wait)
            std::erase_if(usable_, [](const Candidate& each) { return each.match != Match::yes; });
        if (asker.rank && !usable_.empty())
            elsewhere_ = hidden_for_others(*asker.rank, candidates, *usable_.front().device);
        for (const state::Entry* job : jobs) {
            for (const state::Claim& claim : job->claims) {
                Tenants& tenants = tenants_[claim.device];
                if (!job->launch.empty()) tenants.ranks.push_back(job);
                if (job->launch == asker.launch) continue;
                ++tenants.other_jobs;
                if (!job->launch.empty()) ++tenants.other_ranks;
            }
        }
    }

    Share deal() && {
        if (usable_.size() < count_) return {};
        std::ranges::stable_sort(usable_, std::bind_front(&Dealer::goes_before, this));
        list_spread();
        if (spread_.empty()) return {};
        const std::vector<Candidate> dealt = dealt_if_no_worse();
        const std::vector<Candidate> taken = dealt.empty() ? least_loaded() : dealt;
        Share share{.ids = ids_of(taken),
                    .spread = spread_,
                    .possible = possible_.size(),
                    .elsewhere = elsewhere_,
                    .is_as_dealt = !dealt.empty(),
                    .has_near_device = has_near_device_};
        for (const Candidate& each : taken) {
            for (const state::Entry* job : tenants_of(each).ranks) {
                if (!job->ticket) share.other_rank = job->holder;
            }
        }
        return share;
    }

private:
    // What the ledger has on a device. Waiters write their place in it too, so ranks that wait spread over
    // the queues.
    struct Tenants {
        std::vector<const state::Entry*> ranks;  // of any launch
        std::size_t other_jobs = 0;              // all that are not of this launch
        std::size_t other_ranks = 0;             // among those
    };

    [[nodiscard]] const Tenants& tenants_of(const Candidate& candidate) const {
        static const Tenants none;
        const auto found = tenants_.find(candidate.device->id());
        return found == tenants_.end() ? none : found->second;
    }

    // The order of the deal: fewest ranks of other launches, then fitting now, then the order that was asked
    // for, then fewest other jobs. This launch's own ranks are left out, so that all of them find one order.
    [[nodiscard]] bool goes_before(const Candidate& a, const Candidate& b) const {
        const auto obstacles = [&](const Candidate& each) {
            return std::pair(tenants_of(each).other_ranks, each.match);
        };
        if (obstacles(a) != obstacles(b)) return obstacles(a) < obstacles(b);
        if (const int lead = lead_in_order(selection_, a, b)) return lead > 0;
        if (!asker_.rank && is_better(selection_, a, b) != is_better(selection_, b, a))
            return is_better(selection_, a, b);
        return tenants_of(a).other_jobs < tenants_of(b).other_jobs;
    }

    // Reorders devices that tie in the deal, so that each rank's devices are close together. Leaves out
    // those of which one process could not use enough at once.
    [[nodiscard]] std::vector<std::string> in_close_sets(std::vector<Candidate> rest) const {
        const auto order = std::bind_front(&Dealer::goes_before, this);
        std::vector<std::string> ids;
        while (count_ > 1 && rest.size() >= count_) {
            const auto [tied, behind] = std::equal_range(rest.begin(), rest.end(), rest[count_ - 1], order);
            const auto ahead = static_cast<std::size_t>(tied - rest.begin());
            // The load changes as the ranks start, and all must find the same sets.
            std::vector<Candidate> set = closest_set({rest.begin(), behind}, ahead, count_, Load::ignored);
            if (!can_use_together(set)) set = first_enough(selection_, rest);
            if (set.empty()) return ids;
            for (const Candidate& each : set) {
                ids.emplace_back(each.device->id());
                rest.erase(std::ranges::find(rest, each.device, &Candidate::device));
            }
        }
        for (const Candidate& each : rest) ids.emplace_back(each.device->id());
        return ids;
    }

    // The first rank saves the list of matching GPUs, and the others use that list if it suits them.
    // Otherwise each reservation would change what the next rank sees.
    void list_spread() {
        std::vector<Candidate> listed = usable_;
        std::erase_if(listed, [&](const Candidate& each) { return !is_near(each, asker_.cpus); });
        has_near_device_ = !listed.empty();
        if (listed.size() < count_) listed = usable_;
        elsewhere_ += usable_.size() - listed.size();

        const std::vector<std::string> possible = ids_of(possible_);
        const auto is_possible = [&](const std::string& id) { return std::ranges::count(possible, id) > 0; };
        for (const state::Entry* job : jobs_) {
            if (job->launch != asker_.launch || !std::ranges::all_of(job->spread, is_possible) ||
                !std::ranges::all_of(listed,
                                     [&](const Candidate& each) { return is_among(job->spread, each); }))
                continue;
            spread_ = job->spread;
            return;
        }
        spread_ = in_close_sets(std::move(listed));
    }

    // The place in `spread_` at which a rank's devices begin.
    [[nodiscard]] std::size_t first_place(std::size_t rank) const {
        const std::size_t turns = spread_.size() / count_;
        if (elsewhere_ > 0) {
            // The launch has several such lists. The ranks that share this one are neighbours, or are every
            // `lists`-th rank, as when they alternate between sockets. The skew gives each its own turn in
            // both cases.
            const std::size_t lists = 1 + (elsewhere_ + spread_.size() - 1) / spread_.size();
            rank += rank % (turns * lists) / std::lcm(turns, lists);
            return rank % turns * count_;
        }
        if (selection_.spread == Spread::block && asker_.size() > turns)
            return rank % asker_.size() * turns / asker_.size() * count_;
        return rank * count_ % spread_.size();
    }

    // How far a device is from a rank's first, going round the list. Those that are not listed come last.
    [[nodiscard]] std::size_t distance(std::size_t rank, const Candidate& candidate) const {
        const auto listed = std::ranges::find(spread_, candidate.device->id());
        if (listed == spread_.end()) return spread_.size();
        const auto place = static_cast<std::size_t>(listed - spread_.begin());
        return (place + spread_.size() - first_place(rank)) % spread_.size();
    }

    // Ranks that this very deal put on the device do not count: every other device in the list gets its ranks
    // too, if later. That is sure only where there is a launch, and all of it has the same list. A rank that
    // is late looks like one that will never ask, so counting those ranks would make the pairing depend on
    // timing.
    [[nodiscard]] std::size_t unplanned_ranks_on(const Candidate& candidate) const {
        const std::vector<const state::Entry*>& ranks = tenants_of(candidate).ranks;
        if (elsewhere_ > 0 || !asker_.rank || asker_.rank->may_be_leftover) return ranks.size();
        std::set<std::size_t> planned;
        for (const state::Entry* job : ranks) {
            if (job->launch != asker_.launch || job->spread != spread_ || !job->rank) continue;
            const auto rank = static_cast<std::size_t>(*job->rank);
            if (rank != asker_.number() && distance(rank, candidate) < count_) planned.insert(rank);
        }
        return ranks.size() - planned.size();
    }

    // The devices that the rank's number deals it. Empty if one does not fit, or another device is better.
    [[nodiscard]] std::vector<Candidate> dealt_if_no_worse() const {
        const auto cost = [&](const Candidate& each) {
            return std::pair(unplanned_ranks_on(each), each.match);
        };
        std::vector<Candidate> best = usable_;
        std::ranges::stable_sort(best, {}, [&](const Candidate& each) {
            return std::pair(cost(each), distance(asker_.number(), each));
        });
        best.resize(count_);
        const auto is_dealt = [&](const Candidate& each) { return distance(asker_.number(), each) < count_; };
        return std::ranges::all_of(best, is_dealt) && can_use_together(best) ? best
                                                                             : std::vector<Candidate>();
    }

    [[nodiscard]] std::vector<Candidate> least_loaded() const {
        std::vector<Candidate> best = usable_;
        std::ranges::stable_sort(best, {}, [&](const Candidate& each) {
            return std::tuple(tenants_of(each).ranks.size(), each.match, distance(asker_.number(), each));
        });
        return first_enough(selection_, best);
    }

    const Ranked& asker_;
    const Selection& selection_;
    const std::vector<const state::Entry*>& jobs_;
    std::map<std::string_view, Tenants> tenants_;  // by device id
    std::size_t count_;
    std::vector<Candidate> possible_;
    std::vector<Candidate> usable_;    // those that this rank may take
    std::vector<std::string> spread_;  // those that it is dealt one of
    std::size_t elsewhere_ = 0;        // how many more the other ranks may be dealt
    bool has_near_device_ = false;
};

}  // namespace

Result<Ranked> this_process_as_rank(const Selection& selection, bool reserves) {
    const auto rank = local_rank();
    if (!rank) return fail(rank);
    auto cpus = selection.spread == Spread::nearest ? platform::allowed_cpus() : CpuList();
    if (!cpus) return fail(cpus);
    const std::int64_t pid = platform::process_id();
    const std::string launch = *rank ? (*rank)->launch : std::to_string(pid);
    return Ranked{*rank, platform::process_names(pid, "").user + " " + launch, std::move(*cpus), reserves};
}

std::vector<const state::Entry*> jobs_ahead(const state::Ledger& ledger, std::optional<std::int64_t> ticket) {
    std::vector<const state::Entry*> jobs;
    for (const state::Job& job : ledger.jobs) {
        const bool is_ours =
            job.is_own || (job.in_same_pid_namespace && job.entry.holder.pid == platform::process_id());
        if (!is_ours && (!job.entry.ticket || (job.entry.ticket < ticket && !job.is_stalled)))
            jobs.push_back(&job.entry);
    }
    return jobs;
}

Share share_of(const Ranked& asker, const Selection& selection, const std::vector<Candidate>& candidates,
               const std::vector<const state::Entry*>& jobs) {
    return Dealer(asker, selection, candidates, jobs).deal();
}

void keep_share(std::vector<Candidate>& candidates, const Share& share, const std::string& warning) {
    if (share.ids.empty()) return;
    std::erase_if(candidates, [&](const Candidate& candidate) { return !is_among(share.ids, candidate); });
    for (Candidate& candidate : candidates) candidate.warning = warning;
}

}  // namespace wg::select
