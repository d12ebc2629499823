#pragma once

#include "model/completion/suggestions.h"

#include <QSet>

namespace millrace::completion {

/// Keeps the names that fit what is typed, and puts the best first.
class Ranking {
public:
    explicit Ranking(QString typed) : typed_(std::move(typed)) {}

    /// `spell` gives the text to write. A name that was added before hides this one.
    void add(Suggestion::Kind kind, const QString& name, const std::function<QString(const QString&)>& spell,
             const Help& help = {});

    Suggestions finish(syntax::Span replaced, Suggestions::Confidence confidence);

private:
    struct Ranked {
        int rank = 0;
        Suggestion item;
    };

    QString typed_;
    QSet<QString> taken_;
    std::vector<Ranked> ranked_;
};

inline QString asItIs(const QString& name) {
    return name;
}

} // namespace millrace::completion
