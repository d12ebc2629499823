#pragma once

#include "runtime/query/evaluator/code.h"

#include <QHash>

namespace millrace::m {

/// The names in reach while compiling, innermost last.
class Scopes {
public:
    /// The parameters of a function, or the variables of a `let` or a record.
    struct Group {
        QHash<QString, int> positions;
        int firstLocal = 0;
        int current = -1;                   ///< The variable being compiled, which sees itself only through `@`.
        std::vector<std::vector<int>> uses; ///< For each variable, those of the group that it names.

        bool isCyclic() const;
    };

    void enter(Unit& unit) { levels_.push_back({&unit, {}}); }
    void leave() { levels_.pop_back(); }

    /// Gives each name a local slot in the innermost unit, until `close`.
    void open(Group& group, const QStringList& names);
    void close() { levels_.back().groups.pop_back(); }

    /// Empty for a name that the document does not define. Makes each unit on the way capture it.
    std::optional<Slot> resolve(const syntax::Identifier& name) { return resolve(name, levels_.size() - 1); }

private:
    struct Level {
        Unit* unit;
        std::vector<Group*> groups;
    };

    std::optional<Slot> resolve(const syntax::Identifier& name, size_t level);

    std::vector<Level> levels_;
};

} // namespace millrace::m
