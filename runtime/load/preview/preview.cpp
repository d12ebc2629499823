#include "runtime/load/preview/preview.h"

#include "model/edits/step_edits.h"
#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/downloads.h"
#include "runtime/connectors/delta/reader.h"
#include "runtime/languages/m/standard.h"
#include "runtime/languages/sql/store_sql.h"
#include "runtime/load/cluster/placement.h"
#include "runtime/load/cluster/result_reader.h"
#include "runtime/load/fastcopy/eligibility.h"
#include "runtime/load/preview/changes.h"
#include "runtime/load/preview/display.h"
#include "runtime/load/preview/kept_previews.h"
#include "runtime/load/preview/local_copy.h"
#include "runtime/load/preview/nesting.h"
#include "runtime/load/preview/profile.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/engine/engine.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/tables/operations.h"
#include "runtime/values/context/warnings.h"

namespace millrace {
namespace {

using Mode = StepExplanation::Mode;

/// The operations that a step adds, from its last one down.
std::vector<const plan::Node*> operationsOf(const m::Table& table, const syntax::Expression& step) {
    std::vector<const plan::Node*> own;
    walk(table.node(), [&](const plan::Node& node) {
        const bool isOwn = &node == &table.node() || step.span.contains(node.site.offset);
        if (isOwn) {
            own.push_back(&node);
        }
        return isOwn;
    });
    return own;
}

QString noteOn(const std::vector<const plan::Node*>& operations) {
    QStringList notes;
    for (const plan::Node* node : operations) {
        for (const plan::Formula* formula : formulasOf(*node)) {
            notes << formula->notes;
            notes << (formula->runsM && node->folds() ? "Its functions run as M, on all cores." : "");
        }
        notes << (node->shared.empty() ? "" : "The step that it reads twice is computed once.");
        notes << (node->as<plan::EachGroup>() ? "What is done to each group runs for all groups at once." : "");
        notes << (node->as<plan::ParquetScan>() && node->as<plan::ParquetScan>()->isBuffer
                      ? "Its rows are kept in a temporary file."
                      : "");
    }
    notes.removeAll(QString());
    notes.removeDuplicates();
    return notes.join(' ');
}

/// A merge runs as the join that expanding it gives.
m::TableRef asItRuns(const m::Table& table) {
    const m::TableRef merged = plan::flattenedJoin(table);
    return merged ? merged : m::TableRef(&table);
}

StepExplanation explainStep(const Step& step, const m::Lazy& lazy) {
    if (const m::Error* error = lazy.error()) {
        return {step.name, Mode::Fails, error->toString()};
    }
    if (!lazy.get().is(m::Kind::Table)) {
        return {step.name, Mode::NotATable};
    }
    const m::TableRef running = asItRuns(lazy.get().table());
    const m::Table& table = *running;
    const std::vector<const plan::Node*> operations = operationsOf(table, *step.value);
    const auto blocking = std::ranges::find_if_not(operations, &plan::Node::folds);
    const QString reason = blocking == operations.end() ? QString() : (*blocking)->whyNot;
    const bool foldsLater = !reason.isEmpty() && table.node().flat;
    return {.step = step.name,
            .mode = reason.isEmpty() ? Mode::Folds : Mode::RowWise,
            .reason = reason,
            .sql = reason.isEmpty() ? plan::foldedSql(table) : QString(),
            .sourceBytes = table.node().bulkBytes,
            .note = foldsLater ? "It may fold with a later step that expands or removes the nested column."
                               : noteOn(operations),
            .serverRows = fastcopy::serverRows(table.node())};
}

/// `variables` are the query's, or null if it is no `let`.
m::Lazy stepOf(m::Evaluator& evaluator, const m::Value& variables, const QString& query, const QString& step) {
    return m::Lazy::defer(
        [&] { return variables.isNull() ? evaluator.member(query) : variables.record().field(step).get(); });
}

/// M is lazy, so a step's error may show only in a later one that reads its rows.
void markCauses(std::vector<StepExplanation>& steps, m::Evaluator& evaluator, const m::Value& variables,
                const QString& query) {
    const auto failing = std::ranges::find(steps, Mode::Fails, &StepExplanation::mode);
    const m::Lazy value = failing != steps.end() ? stepOf(evaluator, variables, query, failing->step) : m::Lazy();
    if (value.error() != nullptr && value.error()->location().query == query) {
        if (const auto cause =
                std::ranges::find(steps.begin(), failing, value.error()->location().step, &StepExplanation::step);
            cause != failing) {
            *cause = {cause->step, Mode::Fails, failing->reason};
        }
    }
}

/// Calls `read` with the subject's value, while its evaluation is alive.
template <typename Read>
auto withValue(const PreviewSubject& subject, const Previewer& previewer, const std::stop_token& stop, Read read,
               m::Observer* observer = nullptr, m::Readings* consulted = nullptr) {
    if (const auto* at = std::get_if<QueryStep>(&subject)) {
        m::Host host = previewer.hostFor(at->dataflow, stop);
        host.observer = observer;
        host.consulted = consulted;
        m::Evaluator evaluator(at->dataflow.document(), std::move(host));
        return m::failOnError([&] { return read(m::stepValue(evaluator, at->dataflow, at->query, at->step)); });
    }
    m::Host host = m::standaloneHost(previewer.engine(), stop);
    const m::ContextScope scope(host);
    return m::failOnError([&] {
        const auto* query = std::get_if<StoreQuery>(&subject);
        const auto* table = std::get_if<TableFolder>(&subject);
        return read(query ? queryStore(query->store, query->sql)
                          : delta::readTable(table->folder, host.engine, table->version));
    });
}

} // namespace

Previewer::Previewer(bool asksFirst)
    : engine_(std::make_shared<Engine>()), downloads_(std::make_shared<connections::Downloads>()),
      kept_(std::make_shared<KeptPreviews>()), asksFirst_(asksFirst) {}

m::Host Previewer::hostFor(const Dataflow& dataflow, const std::stop_token& stop) const {
    m::Host host = m::hostFor(dataflow, engine_, stop);
    connections::accessOf(host).downloads = downloads_;
    connections::accessOf(host).asksFor = asksFirst_ ? dataflow.folder() : QString();
    return host;
}

void Previewer::forget() const {
    downloads_->clear();
    kept_->clear();
}

QString Previewer::copyTo(const QString& folder, const QueryStep& subject, const std::stop_token& stop) const {
    return withValue(subject, *this, stop, [&](const m::Value& value) { return writeLocalCopy(value, folder); });
}

Preview Previewer::preview(const PreviewSubject& subject, int rows, const std::stop_token& stop, int mostCells) const {
    const auto make = [&](m::Readings& readings) {
        m::Warnings warnings;
        Preview shown = withValue(
            subject, *this, stop, [&](const m::Value& value) { return display(value, rows, mostCells); }, &warnings,
            &readings);
        shown.warnings = warnings.texts();
        return shown;
    };
    m::Readings unused;
    const auto* step = std::get_if<QueryStep>(&subject);
    return step != nullptr && rows <= profiledRows ? kept_->get(*step, rows, mostCells, make) : make(unused);
}

transforms::Nesting Previewer::nesting(const PreviewSubject& subject, const QString& column, qint64 rows,
                                       const std::stop_token& stop) const {
    return withValue(subject, *this, stop,
                     [&](const m::Value& value) { return nestingOf(value.table(), column, rows); });
}

Preview Previewer::previewCell(const PreviewSubject& subject, int row, int column, int rows,
                               const std::stop_token& stop) const {
    return withValue(subject, *this, stop,
                     [&](const m::Value& value) { return display(valueAt(value, row, column), rows); });
}

ColumnProfile Previewer::profile(const PreviewSubject& subject, int column, const std::stop_token& stop) const {
    return withValue(subject, *this, stop, [&](const m::Value& value) {
        if (value.is(m::Kind::List)) {
            return profileOf(value.list().open());
        }
        if (column >= value.table().width()) {
            throw Failure("That column is no longer there. Refresh the preview.");
        }
        return profileOf(value.table(), column);
    });
}

StepChanges Previewer::changes(const QueryStep& subject, const std::stop_token& stop) const {
    const Dataflow& dataflow = subject.dataflow;
    const QString input = subject.step.isEmpty() ? QString() : inputOfStep(dataflow, subject.query, subject.step);
    if (input.isEmpty()) {
        return {"It works on no other step, so there is nothing to compare it with."};
    }
    // The input is cut short, and not the result, so that a filter or a sort is compared on the same rows.
    const Step& earlier = *std::ranges::find(dataflow.query(subject.query).steps, input, &Step::name);
    const Dataflow bounded = dataflow.withStepText(subject.query, input,
                                                   "((rows) => if rows is table then Table.Buffer(Table.FirstN(rows, " +
                                                       mostComparedRows("rows") + ")) else rows)(" +
                                                       dataflow.document()->textOf(earlier.value->span) + ')');
    m::Evaluator evaluator(bounded.document(), hostFor(bounded, stop));
    return m::failOnError([&] {
        const m::Value before = m::stepValue(evaluator, bounded, subject.query, input);
        const m::Value after = m::stepValue(evaluator, bounded, subject.query, subject.step);
        return before.is(m::Kind::Table) && after.is(m::Kind::Table)
                   ? changesBetween(before.table(), after.table())
                   : StepChanges{"Only a step from one table to another can be compared."};
    });
}

QStringList Previewer::columnNames(const Dataflow& dataflow, const QString& query, const QStringList& steps,
                                   const std::stop_token& stop) const {
    m::Evaluator evaluator(dataflow.document(), hostFor(dataflow, stop));
    const m::Value variables = m::failOnError([&] { return evaluator.steps(query); });
    QStringList names;
    for (const QString& step : steps) {
        const m::Lazy lazy = stepOf(evaluator, variables, query, step);
        if (!lazy.error() && lazy.get().is(m::Kind::Table)) {
            names += lazy.get().table().names()->list();
        } else if (!lazy.error() && lazy.get().is(m::Kind::Record)) {
            names += lazy.get().record().names()->list();
        }
    }
    names.removeDuplicates();
    return names;
}

std::vector<StepExplanation> Previewer::explain(const Dataflow& dataflow, const QString& query,
                                                const std::stop_token& stop, const QString& cluster) const {
    cluster::Explainer explainer;
    m::Evaluator evaluator(dataflow.document(), hostFor(dataflow, stop));
    return m::failOnError([&] {
        std::vector<StepExplanation> explained;
        const cluster::Placement placement(dataflow, dataflow.query(query), {.cluster = cluster});
        if (placement.runOn != RunOn::Machine && placement.whyNot.isEmpty()) {
            evaluator.host().folding = m::Folding::Always;
            evaluator.host().cluster = &explainer;
        }
        const std::vector<Step>& steps = dataflow.query(query).steps;
        const m::Value variables = evaluator.steps(query);
        for (const Step& step : steps) {
            const m::Lazy value = stepOf(evaluator, variables, query, step.name);
            StepExplanation& own = explained.emplace_back(explainStep(step, value));
            if (placement.runOn != RunOn::Machine && (own.mode == Mode::Folds || own.mode == Mode::RowWise)) {
                own.whyNotOnCluster =
                    placement.whyNot.isEmpty() ? explainer.whyNot(*asItRuns(value.get().table())) : placement.whyNot;
            }
        }
        markCauses(explained, evaluator, variables, query);
        if (dataflow.allowFastCopy() && std::ranges::count(explained, Mode::Fails, &StepExplanation::mode) == 0) {
            auto step = explained.begin();
            for (fastcopy::Verdict& verdict : fastcopy::judgeSteps(evaluator, dataflow, dataflow.query(query))) {
                step++->fastCopy = std::move(verdict);
            }
        }
        return explained;
    });
}

} // namespace millrace
