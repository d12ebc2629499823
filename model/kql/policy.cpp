#include "model/kql/policy.h"

#include "model/failure.h"

#include <QJsonArray>

namespace millrace::kql {
namespace {

void require(bool holds, const QString& rule) {
    if (!holds) {
        throw Failure("In a query acceleration policy, " + rule + ".");
    }
}

} // namespace

Policy::Policy(const QJsonObject& object)
    : json(object), enabled(object["IsEnabled"].toBool()), hot(parseTimespan(object["Hot"].toString()).value_or(0)),
      maxAge(parseTimespan(object["MaxAge"].toString()).value_or(0)), hotColumn(object["HotDateTimeColumn"].toString()),
      orderColumn(object["OrderBy"].toString()) {
    const QStringList keys = {"IsEnabled",       "Hot",    "HotWindows", "MaxAge", "HotDateTimeColumn",
                              "ManagedIdentity", "OrderBy"};
    const auto lacks = [&](const QString& key) { return object[key].isUndefined() || object[key].isNull(); };
    for (const QString& key : object.keys()) {
        require(keys.contains(key), "there is no key " + key + ". The keys are " + keys.join(", "));
    }
    require(object["IsEnabled"].isBool(), "IsEnabled must be true or false");
    require(hot >= ticksPerDay || (!enabled && lacks("Hot")), R"(Hot must be at least a day, such as "7.00:00:00")");
    require(lacks("MaxAge") || parseTimespan(object["MaxAge"].toString()) >= 60 * ticksPerSecond,
            R"(MaxAge must be at least a minute, such as "00:05:00")");
    require(lacks("HotDateTimeColumn") || object["HotDateTimeColumn"].isString(), "HotDateTimeColumn must be a name");
    require(lacks("OrderBy") || object["OrderBy"].isString(), "OrderBy must be a name");
    require(lacks("HotWindows") || object["HotWindows"].isArray(), "HotWindows must be a list");
    for (const QJsonValue window : object["HotWindows"].toArray()) {
        const auto first = parseDateTime(window["MinValue"].toString());
        const auto last = parseDateTime(window["MaxValue"].toString());
        require(first && last && first <= last, "each of HotWindows needs a datetime MinValue and a later MaxValue");
        windows.emplace_back(first.value(), last.value());
    }
}

Policy Policy::of(bool enabled, int days) {
    return Policy({{"IsEnabled", enabled}, {"Hot", timespanText(days * ticksPerDay)}});
}

Policy Policy::merged(const QJsonObject& changes) const {
    QJsonObject all = json;
    for (const QString& key : changes.keys()) {
        all[key] = changes[key];
    }
    return Policy(all);
}

bool Policy::isHot(qint64 first, qint64 last, qint64 now) const {
    const auto overlaps = [&](const auto& window) { return first <= window.second && last >= window.first; };
    return enabled && (last >= now - hot || std::ranges::any_of(windows, overlaps));
}

} // namespace millrace::kql
