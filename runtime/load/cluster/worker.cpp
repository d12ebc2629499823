#include "runtime/load/cluster/worker.h"

#include "model/m/parser.h"
#include "runtime/connectors/csv/scan.h"
#include "runtime/languages/m/standard.h"
#include "runtime/load/fastcopy/fast_copy.h"
#include "runtime/platform/process.h"
#include "runtime/query/duckdb/untyped_keys.h"
#include "runtime/query/engine/engine.h"
#include "runtime/query/spark/fields.h"
#include "runtime/query/spark/formula_reader.h"
#include "runtime/query/spark/formula_writer.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/query/spark/step_transfer.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/text/culture.h"
#include "runtime/values/type.h"

#include <QJsonDocument>

#include <fstream>
#include <iostream>

namespace millrace::cluster {
namespace {

class Warnings final : public m::Observer {
public:
    void warns(const QString& text) override {
        const std::scoped_lock lock(mutex_);
        if (texts_.size() < 20 && !texts_.contains(text)) {
            texts_ << text;
        }
    }

    QJsonArray take() {
        const std::scoped_lock lock(mutex_);
        return QJsonArray::fromStringList(std::exchange(texts_, {}));
    }

private:
    std::mutex mutex_;
    QStringList texts_;
};

m::Host hostFor(const QJsonValue& settings, const std::shared_ptr<Engine>& engine, Warnings& warnings) {
    using Clock = std::chrono::system_clock;
    if (settings["version"] != workerVersion()) {
        throw spark::Refusal("The workers have Millrace " + workerVersion() + ", and this machine has " +
                             settings["version"].toString() + '.');
    }
    m::Host host = m::standaloneHost(engine);
    host.culture = &text::Culture::named(settings["culture"].toString());
    host.startedAt = Clock::time_point(Clock::duration(settings["startedAt"].toString().toLongLong()));
    host.observer = &warnings;
    return host;
}

/// One request, which lasts while the next ones are the same, as those for the batches of a formula are.
class Request {
public:
    Request(const QJsonObject& json, const std::shared_ptr<Engine>& engine, Warnings& warnings)
        : json_(json), evaluator_(syntax::parse("section Worker;"), hostFor(json["worker"], engine, warnings)),
          formulas_(evaluator_, json["functions"].toArray()) {
        for (const QJsonValue input : json["inputs"].toArray()) {
            inputs_.push_back({spark::provenOf(input[0]), input[1].toInt(), input[2].toInt(), input[3].toBool()});
        }
        if (json.contains("formula")) {
            formula_ = formulas_.read(json["formula"]);
        }
        for (const QJsonValue type : json["results"].toArray()) {
            results_.push_back(spark::provenOf(type));
        }
    }

    QByteArray answer(const QByteArray& rows, QJsonObject& head) {
        const m::ContextScope scope(evaluator_.host());
        const m::SiteScope site(m::Site{});
        if (json_.contains("steps")) {
            // Formulas that have been read call this thread's evaluator.
            evaluator_.host().folding = m::Folding::Never;
            evaluator_.host().usesIdleCores = false;
        }
        if (json_.contains("file")) {
            head = readFile();
        } else if (json_.contains("row")) {
            expandFile();
        }
        QByteArrayList lines = json_.contains("inputs") ? rows.split(spark::rowSeparator) : QByteArrayList();
        answeredBytes_ = 0;
        for (QByteArray& line : lines) {
            line = formula_ ? computed(line) : expanded(line);
        }
        return lines.join(spark::rowSeparator);
    }

private:
    m::Row cellsIn(const QByteArrayList& fields) const {
        m::Row cells;
        std::ranges::transform(inputs_, std::back_inserter(cells),
                               [&](const plan::CellPlace& place) { return spark::cellIn(fields, place); });
        return cells;
    }

    m::Schema inputSchema() const { return m::Schema(json_["names"].toVariant().toStringList()); }

    /// Each line that the steps make of this one, after a semicolon.
    QByteArray expanded(const QByteArray& line) {
        constexpr qint64 mostBytes = 500'000'000;
        if (!steps_) {
            const auto open = [this](m::Demand) -> m::RowCursor {
                return [this, isRead = false](m::Row& row) mutable {
                    if (const m::Lazy fault = spark::cellIn(current_, {.error = 0}); fault.error() != nullptr) {
                        throw m::Error(*fault.error());
                    }
                    row = isRead ? m::Row() : cellsIn(current_);
                    return !std::exchange(isRead, true);
                };
            };
            steps_ = spark::applySteps(json_, formulas_, plan::makeSource(inputSchema(), "A worker", false, open));
        }
        current_ = line.split(spark::fieldSeparator);
        QByteArray all;
        spark::writeLines(*steps_, results_, [&](const QByteArray& own) {
            all += ';' + own;
            if ((answeredBytes_ += own.size()) > mostBytes) {
                throw spark::Refusal("A batch of its rows expands to more than 500 MB.");
            }
        });
        return all;
    }

    /// Into the file `lines` in the request's folder.
    void expandFile() {
        std::ofstream lines((json_["folder"].toString() + "/lines").toStdString());
        lines.exceptions(std::ios::failbit | std::ios::badbit);
        const m::TableRef listed = plan::makeTable(
            inputSchema(), {plan::Rows{.rows = {formulas_.cells(json_["row"])}, .listsFiles = true, .isShare = true},
                            {},
                            "Its rows are in memory."});
        spark::writeLines(*spark::applySteps(json_, formulas_, listed), results_,
                          [&](const QByteArray& line) { lines.write(line.constData(), line.size()) << '\n'; });
        lines.close();
    }

    QByteArray computed(const QByteArray& line) {
        constexpr qsizetype mostKnown = 50'000;
        constexpr qsizetype longestKnown = 200;
        if (const auto found = known_.constFind(line); found != known_.constEnd()) {
            return *found;
        }
        const QByteArrayList fields = line.split(spark::fieldSeparator);
        const m::Lazy cell = plan::attempt(*formula_, cellsIn(fields), {});
        QByteArray result = givesList_ ? spark::fieldsOfList(cell, result_) : spark::fieldsOf(cell, result_);
        if (known_.size() < mostKnown && line.size() + result.size() < longestKnown) {
            known_.insert(line, result);
        }
        return result;
    }

    /// As a staged copy, whose layout it gives.
    QJsonObject readFile() {
        std::vector<plan::Output> outputs;
        for (const QJsonValue column : json_["columns"].toArray()) {
            outputs.push_back({QString::number(outputs.size()), m::primitiveType({}), formulas_.read(column)});
        }
        const m::TableRef rows =
            plan::project(*csv::scanFile(json_["file"].toString(), json_["format"].toObject()), outputs);
        const QString prefix = json_["folder"].toString() + '/';
        std::optional<plan::StagedTable> copy = fastcopy::stage(*rows, prefix, evaluator_.host().engine);
        const plan::ParquetScan scan = (copy ? *copy : plan::stageTable(*rows, prefix + "0.parquet").value()).scan;
        const auto orNull = [](std::optional<int> column) { return column ? QJsonValue(*column) : QJsonValue(); };
        QJsonArray columns;
        for (const plan::ParquetScan::Column& column : scan.columns) {
            columns << QJsonObject{{"values", column.values},
                                   {"errors", orNull(column.errors)},
                                   {"negativeZeros", orNull(column.negativeZeros)}};
        }
        return {{"files", QJsonArray::fromStringList(scan.files)}, {"columns", columns}, {"order", orNull(scan.order)}};
    }

    const QJsonObject json_;
    const m::Proven result_ = spark::provenOf(json_["result"]);
    const bool givesList_ = json_["givesList"].toBool();
    m::Evaluator evaluator_;
    spark::FormulaReader formulas_;
    std::vector<plan::CellPlace> inputs_;
    plan::ScalarPtr formula_;
    QHash<QByteArray, QByteArray> known_;
    std::vector<m::Proven> results_;
    m::TableRef steps_; ///< Over the one row whose fields are `current_`.
    QByteArrayList current_;
    qint64 answeredBytes_ = 0;
};

/// An evaluator is current from its making on, so they end in the reverse order.
class Requests {
public:
    Requests() = default;
    Requests(const Requests&) = delete;
    Requests& operator=(const Requests&) = delete;
    ~Requests() { clear(); }

    Request& of(const std::string& line) {
        constexpr size_t mostKept = 64;
        if (const auto known = std::ranges::find(kept_, line, &Kept::first); known != kept_.end()) {
            return *known->second;
        }
        if (kept_.size() >= mostKept) {
            clear();
        }
        auto request = std::make_unique<Request>(QJsonDocument::fromJson(QByteArray::fromStdString(line)).object(),
                                                 engine_, warnings);
        return *kept_.emplace_back(line, std::move(request)).second;
    }

    Warnings warnings;

private:
    using Kept = std::pair<std::string, std::unique_ptr<Request>>;

    void clear() {
        while (!kept_.empty()) {
            kept_.pop_back();
        }
    }

    static constexpr int memoryBudgetMb = 1000;

    std::shared_ptr<Engine> engine_ = std::make_shared<Engine>(QString(), memoryBudgetMb);
    std::vector<Kept> kept_;
};

} // namespace

void serveAsWorker(std::istream& requests, std::ostream& answers) {
    // Spark cancels a task by ending its Python.
    platform::endWithParent();
    Requests known;
    for (std::string line, rows; std::getline(requests, line) && std::getline(requests, rows);) {
        QJsonObject head;
        QByteArray computed;
        try {
            computed = m::failOnError([&] { return known.of(line).answer(QByteArray::fromStdString(rows), head); });
        } catch (const plan::UnorderedKey&) {
            head["refusal"] =
                "A column that has no type holds values that Spark cannot sort or match as M does. Give it a type.";
        } catch (const std::exception& failure) {
            head["refusal"] = QString::fromUtf8(failure.what());
        }
        head["warnings"] = known.warnings.take();
        answers << QJsonDocument(head).toJson(QJsonDocument::Compact).toStdString() << '\n';
        answers.write(computed.constData(), computed.size()) << '\n' << std::flush;
    }
}

QString workerVersion() {
    return MILLRACE_VERSION;
}

} // namespace millrace::cluster
