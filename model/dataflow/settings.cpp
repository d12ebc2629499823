#include "model/dataflow/settings.h"

#include "model/connections/data_source.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QUrl>

namespace millrace {
namespace {

constexpr int formatVersion = 1;

const QStringList dataflowKeys{"formatVersion",
                               "fastCopyThresholdMb",
                               "keptRuns",
                               "memoryBudgetMb",
                               "connectionLimits",
                               "workbook",
                               "runOn",
                               "cluster",
                               "queries"};
const QStringList queryKeys{"partitions", "errorRows",        "upsertKeys", "rowKeys", "requestsAtOnce",
                            "checks",     "timeLimitSeconds", "retries",    "runOn"};

// In the order of RunOn.
const QStringList runOnWords{"machine", "cluster", "requireCluster"};

std::optional<QStringList> columnsOf(const JsonFile& file, const QString& query, const QString& key) {
    const QJsonValue listed = file.object({"queries", query}, query).value(key);
    if (listed.isUndefined() || listed.isNull()) {
        return std::nullopt;
    }
    const QJsonArray items = listed.toArray();
    if (!listed.isArray() ||
        !std::all_of(items.begin(), items.end(), [](const QJsonValue& item) { return item.isString(); })) {
        file.fail({"queries", query, key}, '"' + key + "\" must be a list of column names.", query);
    }
    QStringList columns = listed.toVariant().toStringList();
    columns.removeDuplicates();
    return columns;
}

QStringList upsertKeysOf(const JsonFile& file, const QString& query) {
    return columnsOf(file, query, "upsertKeys").value_or(QStringList());
}

bool mentionsUpsert(const QString& key, const QJsonValue& value) {
    return QJsonDocument(QJsonObject{{key, value}}).toJson().toLower().contains("upsert");
}

bool mentionsChecks(const QString& key, const QJsonValue& value) {
    const QByteArray text = QJsonDocument(QJsonObject{{key, value}}).toJson().toLower();
    return text.contains("\"check") || text.contains("\"kind\"");
}

QString unknownKey(const QString& key, const QStringList& known) {
    return "Millrace does not know the key \"" + key + "\". It knows " + known.join(", ") + '.';
}

std::optional<Partitioning> partitioningOf(const JsonFile& file, const QString& query) {
    const QStringList path{"queries", query, "partitions"};
    const QJsonObject json = file.object(path, query);
    try {
        return json.isEmpty() ? std::nullopt : std::optional(Partitioning::fromJson(json));
    } catch (const Failure& failure) {
        file.fail(path, failure.message(), query);
    }
}

std::vector<Check> checksOf(const JsonFile& file, const QString& query) {
    const QStringList path{"queries", query, "checks"};
    const QJsonValue listed = file.object({"queries", query}, query).value("checks");
    if (!listed.isArray() && !listed.isUndefined() && !listed.isNull()) {
        file.fail(path, R"("checks" must be a list, such as [{"kind": "unique", "columns": ["id"]}].)", query);
    }
    std::vector<Check> checks;
    try {
        for (const QJsonValue check : listed.toArray()) {
            checks.push_back(Check::fromJson(check.toObject()));
        }
    } catch (const Failure& failure) {
        file.fail(path, QString("Check %1: ").arg(checks.size() + 1) + failure.message(), query);
    }
    return checks;
}

std::optional<int> numberOf(const JsonFile& file, const QString& query, const QString& key, int least, int most) {
    const std::optional<int> number = file.wholeNumber({"queries", query, key}, query);
    if (number && (*number < least || *number > most)) {
        file.fail({"queries", query, key}, QString(R"("%1" must be from %2 to %3.)").arg(key).arg(least).arg(most),
                  query);
    }
    return number;
}

std::optional<RunOn> runOnAt(const JsonFile& file, const QStringList& path, const QString& query = {}) {
    const std::optional<QString> word = file.text(path, query);
    if (word && !runOnWords.contains(*word)) {
        file.fail(path, R"("runOn" must be "machine", "cluster" or "requireCluster".)", query);
    }
    return word ? std::optional(RunOn(runOnWords.indexOf(*word))) : std::nullopt;
}

Cluster clusterOf(const JsonFile& file) {
    for (const QString& key : file.object({"cluster"}).keys()) {
        if (key != "url" && key != "program") {
            file.fail({"cluster", key}, unknownKey(key, {"url", "program"}));
        }
    }
    Cluster cluster{file.text({"cluster", "url"}).value_or(QString()),
                    file.text({"cluster", "program"}).value_or(QString())};
    try {
        if (!cluster.url.isEmpty()) {
            DataSource::web(QUrl(cluster.url));
        }
    } catch (const Failure& failure) {
        file.fail({"cluster", "url"}, failure.message());
    }
    return cluster;
}

QMap<QString, int> connectionLimitsOf(const JsonFile& file) {
    QMap<QString, int> limits;
    for (const QString& source : file.object({"connectionLimits"}).keys()) {
        const QStringList path{"connectionLimits", source};
        const int limit = file.wholeNumber(path).value_or(Settings::defaultConnectionLimit);
        try {
            limits.insert(DataSource::named(source).name, limit);
        } catch (const Failure& failure) {
            file.fail(path, failure.message());
        }
        if (limit < 1) {
            file.fail(path, "A connection limit cannot be less than 1.");
        }
    }
    return limits;
}

} // namespace

Settings::Settings(const std::optional<QByteArray>& bytes, const QString& name)
    : file_(bytes.value_or("{\n  \"formatVersion\": 1\n}\n"), name), name_(name), exists_(bytes.has_value()) {
    const int version = file_.wholeNumber({"formatVersion"}).value_or(formatVersion);
    if (version > formatVersion) {
        file_.fail({"formatVersion"}, QString("The file has format version %1, and this Millrace reads up to %2. "
                                              "Open it with a newer Millrace.")
                                          .arg(version)
                                          .arg(formatVersion));
    }
    fastCopyThresholdMb_ = number("fastCopyThresholdMb", 0).value_or(defaultFastCopyThresholdMb);
    keptRuns_ = number("keptRuns", 1).value_or(defaultKeptRuns);
    memoryBudgetMb_ = number("memoryBudgetMb", leastMemoryBudgetMb);
    connectionLimits_ = connectionLimitsOf(file_);
    runOn_ = runOnAt(file_, {"runOn"}).value_or(RunOn::Machine);
    cluster_ = clusterOf(file_);
}

std::optional<int> Settings::number(const QString& key, int least) const {
    const std::optional<int> value = file_.wholeNumber({key});
    if (value && *value < least) {
        file_.fail({key},
                   '"' + key + "\" cannot be " + (least == 0 ? "negative." : QString("less than %1.").arg(least)));
    }
    return value;
}

Settings Settings::withNumber(const QStringList& path, std::optional<int> value, std::optional<int> byDefault) const {
    const std::optional<int> written = file_.wholeNumber(path);
    if (value == (written ? written : byDefault)) {
        return *this;
    }
    return changedTo(value && value != byDefault ? file_.with(path, *value) : file_.without(path));
}

void Settings::applyTo(Query& query) const {
    const QStringList errorRows = {"queries", query.name, "errorRows"};
    const QString policy = file_.text(errorRows, query.name).value_or("fail");
    query.setsErrorsAside = policy == "setAside";
    if (!query.setsErrorsAside && policy != "fail") {
        file_.fail(errorRows, R"("errorRows" must be "fail" or "setAside".)", query.name);
    }
    query.requestsAtOnce = numberOf(file_, query.name, "requestsAtOnce", 1, mostRequestsAtOnce).value_or(1);
    query.timeLimitSeconds = numberOf(file_, query.name, "timeLimitSeconds", 1, longestTimeLimitSeconds);
    query.retries = numberOf(file_, query.name, "retries", 0, mostRetries).value_or(defaultRetries);
    query.runOn = runOnAt(file_, {"queries", query.name, "runOn"}, query.name);
    query.checks = checksOf(file_, query.name);
    // Its readers are to get the rows that were checked.
    query.staged =
        query.staged || (!query.checks.empty() && query.destinations.empty() && query.role == Query::Role::Data);
    const QStringList keys = upsertKeysOf(file_, query.name);
    for (Destination& destination : query.destinations) {
        destination.upsertKeys = keys;
    }
    if (query.incremental) {
        rowKeys(query.name);
    } else {
        query.partitioning = partitioningOf(file_, query.name);
    }
}

std::optional<QStringList> Settings::rowKeys(const QString& query) const {
    return columnsOf(file_, query, "rowKeys");
}

std::vector<Settings::UnusedKey> Settings::unusedKeys(const std::vector<Query>& queries) const {
    std::vector<UnusedKey> found;
    for (const QString& key : file_.root().keys()) {
        if (!dataflowKeys.contains(key)) {
            found.push_back({unknownKey(key, dataflowKeys),
                             file_.locationOf({key}),
                             mentionsUpsert(key, file_.root()[key]),
                             {},
                             mentionsChecks(key, file_.root()[key])});
        }
    }
    const QJsonObject entries = file_.object({"queries"});
    for (const QString& name : entries.keys()) {
        if (std::ranges::count(queries, name, &Query::name) == 0) {
            found.push_back(
                {"There are settings for the query \"" + name + "\", which does not exist. Rename or remove them.",
                 file_.locationOf({"queries", name}),
                 mentionsUpsert({}, entries[name]),
                 {},
                 mentionsChecks({}, entries[name])});
            continue;
        }
        const QJsonObject entry = entries[name].toObject();
        for (const QString& key : entry.keys()) {
            if (!queryKeys.contains(key)) {
                const bool mayBeUpsert =
                    entry[key].isArray() || mentionsUpsert(key, entry[key]) || key.contains("key", Qt::CaseInsensitive);
                found.push_back({unknownKey(key, queryKeys), file_.locationOf({"queries", name, key}), mayBeUpsert,
                                 name, mentionsChecks(key, entry[key])});
            }
        }
    }
    return found;
}

Settings Settings::withFastCopyThreshold(int megabytes) const {
    return withNumber({"fastCopyThresholdMb"}, megabytes, defaultFastCopyThresholdMb);
}

Settings Settings::withWorkbook(const QString& path) const {
    if (path == workbook()) {
        return *this;
    }
    return changedTo(path.isEmpty() ? file_.without({"workbook"}) : file_.with({"workbook"}, path));
}

QString Settings::workbook() const {
    return file_.text({"workbook"}).value_or(QString());
}

Settings Settings::withRunOn(RunOn place, const Cluster& cluster) const {
    JsonFile file = file_;
    const auto put = [&file](const QStringList& path, const QString& was, const QString& text) {
        file = text == was ? file : text.isEmpty() ? file.without(path) : file.with(path, text);
    };
    const auto wordOf = [](RunOn each) { return each == RunOn::Machine ? QString() : runOnWords[int(each)]; };
    put({"runOn"}, wordOf(runOn_), wordOf(place));
    put({"cluster", "url"}, cluster_.url, cluster.url);
    put({"cluster", "program"}, cluster_.program, cluster.program);
    return changedTo(file);
}

Settings Settings::withRunOn(const QString& query, std::optional<RunOn> place) const {
    const QStringList path{"queries", query, "runOn"};
    if (place == runOnAt(file_, path, query)) {
        return *this;
    }
    return changedTo(place ? file_.with(path, runOnWords[int(*place)]) : file_.without(path));
}

Settings Settings::withKeptRuns(int count) const {
    return withNumber({"keptRuns"}, count, defaultKeptRuns);
}

Settings Settings::withMemoryBudget(std::optional<int> megabytes) const {
    return withNumber({"memoryBudgetMb"}, megabytes, std::nullopt);
}

Settings Settings::withConnectionLimit(const QString& source, int limit) const {
    if (limit == connectionLimits_.value(source, defaultConnectionLimit)) {
        return *this;
    }
    JsonFile file = file_;
    for (const QString& spelling : file_.object({"connectionLimits"}).keys()) {
        if (DataSource::named(spelling).name == source) {
            file = file.without({"connectionLimits", spelling});
        }
    }
    return changedTo(limit == defaultConnectionLimit ? file : file.with({"connectionLimits", source}, limit));
}

Settings Settings::withLoading(const QString& query, const QStringList& upsertKeys, bool setsErrorsAside) const {
    const QStringList keys{"queries", query, "upsertKeys"};
    const QStringList errorRows{"queries", query, "errorRows"};
    JsonFile file = file_;
    if (upsertKeys != upsertKeysOf(file, query)) {
        file = upsertKeys.isEmpty() ? file.without(keys) : file.with(keys, QJsonArray::fromStringList(upsertKeys));
    }
    if (setsErrorsAside != (file.text(errorRows) == "setAside")) {
        file = setsErrorsAside ? file.with(errorRows, "setAside") : file.without(errorRows);
    }
    return changedTo(file);
}

Settings Settings::withPartitioning(const QString& query, const std::optional<Partitioning>& partitioning) const {
    const QStringList path{"queries", query, "partitions"};
    if (partitioning == partitioningOf(file_, query)) {
        return *this;
    }
    return changedTo(partitioning ? file_.with(path, partitioning->toJson()) : file_.without(path));
}

Settings Settings::withRequestsAtOnce(const QString& query, int count) const {
    return withNumber({"queries", query, "requestsAtOnce"}, count, 1);
}

Settings Settings::withTimeLimit(const QString& query, std::optional<int> seconds) const {
    return withNumber({"queries", query, "timeLimitSeconds"}, seconds, std::nullopt);
}

Settings Settings::withRetries(const QString& query, int count) const {
    return withNumber({"queries", query, "retries"}, count, defaultRetries);
}

Settings Settings::withChecks(const QString& query, const std::vector<Check>& checks) const {
    const QStringList path{"queries", query, "checks"};
    if (checks == checksOf(file_, query)) {
        return *this;
    }
    QJsonArray listed;
    std::ranges::transform(checks, std::back_inserter(listed), &Check::toJson);
    return changedTo(checks.empty() ? file_.without(path) : file_.with(path, listed));
}

Settings Settings::withRowKeys(const QString& query, const std::optional<QStringList>& columns) const {
    const QStringList path{"queries", query, "rowKeys"};
    if (columns == rowKeys(query)) {
        return *this;
    }
    return changedTo(columns ? file_.with(path, QJsonArray::fromStringList(*columns)) : file_.without(path));
}

Settings Settings::withQueryRenamed(const QString& query, const QString& name) const {
    const bool listed = file_.object({"queries"}).contains(query);
    return listed ? changedTo(file_.withKeyRenamed({"queries", query}, name)) : *this;
}

Settings Settings::withoutQuery(const QString& query) const {
    return changedTo(file_.without({"queries", query}));
}

Settings Settings::changedTo(const JsonFile& file) const {
    return file.bytes() == file_.bytes() ? *this : Settings(file.bytes(), name_);
}

} // namespace millrace
