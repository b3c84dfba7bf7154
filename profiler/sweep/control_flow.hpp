// Finds loops by their branches, because compilers do not keep a loop's blocks together or in order.
#pragma once

#include <map>
#include <set>
#include <vector>

namespace tile::profiler {

class control_flow {
 public:
  // The instructions that can follow each instruction. The first is the entry.
  explicit control_flow(std::vector<std::vector<std::size_t>> next) : next_(std::move(next)) {
    if (!next_.empty()) visit(0);
  }

  // A loop is a header, and all that leads to a branch back to it without passing through it.
  std::vector<std::set<std::size_t>> loops() const {
    std::vector<std::set<std::size_t>> found;
    for (auto [header, pending] : back_branches_) {
      std::set<std::size_t>& body = found.emplace_back(std::set{header});
      while (!pending.empty()) {
        const std::size_t at = pending.back();
        pending.pop_back();
        if (body.insert(at).second) pending.insert(pending.end(), previous_[at].begin(), previous_[at].end());
      }
    }
    return found;
  }

 private:
  enum class state { unseen, on_path, left };

  void visit(std::size_t at) {
    states_[at] = state::on_path;
    for (const std::size_t next : next_[at]) {
      previous_[next].push_back(at);
      if (states_[next] == state::on_path) back_branches_[next].push_back(at);
      if (states_[next] == state::unseen) visit(next);
    }
    states_[at] = state::left;
  }

  std::vector<std::vector<std::size_t>> next_;
  std::vector<std::vector<std::size_t>> previous_{next_.size()};
  std::vector<state> states_ = std::vector<state>(next_.size());
  std::map<std::size_t, std::vector<std::size_t>> back_branches_;
};

}  // namespace tile::profiler
