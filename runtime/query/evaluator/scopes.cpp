#include "runtime/query/evaluator/scopes.h"

namespace millrace::m {

// Takes away the variables that nothing left uses; whatever remains lies on a cycle.
bool Scopes::Group::isCyclic() const {
    std::vector<int> users(uses.size());
    for (const std::vector<int>& used : uses) {
        for (const int position : used) {
            ++users[position];
        }
    }
    std::vector<int> removed;
    for (int position = 0; position < std::ssize(users); ++position) {
        if (users[position] == 0) {
            removed.push_back(position);
        }
    }
    for (size_t i = 0; i < removed.size(); ++i) {
        for (const int position : uses[removed[i]]) {
            if (--users[position] == 0) {
                removed.push_back(position);
            }
        }
    }
    return removed.size() < uses.size();
}

void Scopes::open(Group& group, const QStringList& names) {
    Level& level = levels_.back();
    group.firstLocal = level.unit->localCount;
    level.unit->localCount += int(names.size());
    group.uses.resize(names.size());
    for (int position = 0; position < names.size(); ++position) {
        if (group.positions.contains(names[position])) {
            throw expressionError("The name '" + names[position] + "' is defined more than once.", names[position]);
        }
        group.positions.insert(names[position], position);
    }
    level.groups.push_back(&group);
}

std::optional<Slot> Scopes::resolve(const syntax::Identifier& name, size_t level) {
    const std::vector<Group*>& groups = levels_[level].groups;
    for (auto each = groups.rbegin(); each != groups.rend(); ++each) {
        Group& group = **each;
        const int position = group.positions.value(name.name, -1);
        if (position >= 0 && (position != group.current || name.inclusive)) {
            if (group.current >= 0) {
                group.uses[group.current].push_back(position);
            }
            return Slot{Slot::Place::Local, group.firstLocal + position};
        }
    }
    std::vector<Unit::Capture>& captures = levels_[level].unit->captures;
    const auto known = std::ranges::find_if(captures, [&](const Unit::Capture& capture) {
        return capture.name.name == name.name && capture.name.inclusive == name.inclusive;
    });
    const int index = int(known - captures.begin());
    if (known == captures.end()) {
        const std::optional<Slot> outer = level > 0 ? resolve(name, level - 1) : std::nullopt;
        if (!outer) {
            return std::nullopt;
        }
        captures.push_back({name, *outer});
    }
    return Slot{Slot::Place::Captured, index};
}

} // namespace millrace::m
