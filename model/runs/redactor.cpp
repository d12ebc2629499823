#include "model/runs/redactor.h"

#include "model/runs/literals.h"

#include <QRegularExpression>

namespace millrace {
namespace {

constexpr qsizetype longestRun = 12;

template <typename Replace>
QString replacingMatches(const QString& text, const QRegularExpression& pattern, Replace replace) {
    QString result;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
        result += QStringView(text).sliced(done, match.capturedStart() - done);
        result += replace(match);
        done = match.capturedEnd();
    }
    return result + text.sliced(done);
}

} // namespace

void Redactor::addSecret(const QString& value, const QString& name) {
    static const QRegularExpression server(
        R"(https?://[\w.:\[\]-]*(?![^/\s]*@)|(^|;)\s*(dsn|driver|server|host|port|database|uid)\s*=[^;]*)",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression separator(R"([\s/?&=;:,@"'])");
    constexpr qsizetype shortestSecret = 4;
    const QString label = "‹" + (name.isEmpty() ? "hidden" : name) + "›";
    for (const QString& part : value.split(server, Qt::SkipEmptyParts)) {
        addRuns(part, label);
        for (const QString& word : part.split(separator)) {
            addRuns(word, label);
        }
    }
    if (value.size() >= shortestSecret && value.size() < shortestKey && !shortSecrets_.contains(value)) {
        shortSecrets_.insert(value, label);
    }
}

void Redactor::addRuns(QStringView text, const QString& label) {
    const qsizetype length = std::min(text.size(), longestRun);
    for (qsizetype at = 0; length >= shortestKey && at + length <= text.size(); ++at) {
        if (QString& known = runs_[qHash(text.sliced(at, length))]; known.isEmpty()) {
            known = label;
            runLengths_.insert(length);
        }
    }
}

QString Redactor::withShortAddresses(const QString& message) const {
    // In quotes, an address can hold spaces and apostrophes.
    static const QRegularExpression address(
        R"((?<before>(?<quote>['"])|azure:)?(?<scheme>https?://)(?:[^\s/?#]*@)?(?<host>[^\s/?#'"]*))"
        R"((?<rest>(?(<quote>).*?(?=\k<quote>(?:[\s.,:;)]|$)|$)|\S*)))",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::MultilineOption);
    static const QRegularExpression queryStart("[?#]");
    return replacingMatches(message, address, [this](const QRegularExpressionMatch& match) {
        const QString rest = match.captured("rest");
        const bool isStorage =
            match.captured("before") == "azure:" || match.captured("host").endsWith(".core.windows.net");
        const qsizetype cut = keepsPaths_ || isStorage ? rest.indexOf(queryStart) : 0;
        return match.captured("before") + match.captured("scheme") + match.captured("host") +
               (cut < 0 || cut + 1 >= rest.size() ? rest : rest.first(cut + 1) + "…");
    });
}

QString Redactor::withoutSecrets(const QString& message) const {
    std::vector<const QString*> labels(message.size());
    for (const qsizetype length : runLengths_) {
        for (qsizetype at = 0; at + length <= message.size(); ++at) {
            if (const auto run = runs_.find(qHash(QStringView(message).sliced(at, length))); run != runs_.end()) {
                std::fill_n(labels.begin() + at, length, &*run);
            }
        }
    }
    QString result;
    for (qsizetype at = 0, end = 0; at < message.size(); at = end) {
        while (end < message.size() && (labels[end] == nullptr) == (labels[at] == nullptr)) {
            ++end;
        }
        const QString part = message.sliced(at, end - at);
        result += labels[at] == nullptr || names_.contains(part) ? part : *labels[at];
    }
    return result;
}

QString Redactor::redacted(const QString& message) const {
    // A dataflow that does not parse has no known secrets, and a stray quote can make a token of any of them.
    static const QRegularExpression unexpectedToken(R"((?<=, but found )'.{8,}'(?=\.$))");
    static const QRegularExpression shortQuotation(R"((?<=["'])[^"']{4,7}(?=["']))");
    QString result = message.contains("://") ? withShortAddresses(message) : message;
    if (result.contains(", but found '")) {
        result.replace(unexpectedToken, "'‹hidden›'");
    }
    if (!runs_.isEmpty()) {
        result = withoutSecrets(result);
    }
    if (shortSecrets_.isEmpty()) {
        return result;
    }
    return replacingMatches(result, shortQuotation, [this](const QRegularExpressionMatch& match) {
        const QString text = match.captured();
        return names_.contains(text) ? text : shortSecrets_.value(text, text);
    });
}

QString Redactor::redactedSql(const QString& sql) const {
    // Comments and quoted names are matched so that an apostrophe in them starts no string.
    static const QRegularExpression token(
        R"(--.*|"[^"]*+"|(?<string>\bE'(?:[^'\\]++|\\[\s\S]|'')*+'?|'(?:[^']++|'')*+'?|(\$\w*\$)[\s\S]*?\2))");
    static const QRegularExpression moment(R"(^'\d{4}-\d\d-\d\d[\d T:.+]*'$)");
    return redacted(replacingMatches(sql, token, [](const QRegularExpressionMatch& match) {
        const bool mayBeKey = match.capturedLength("string") >= shortestKey + 2 && !match.captured().contains(moment);
        return mayBeKey ? QString("'…'") : match.captured();
    }));
}

} // namespace millrace
