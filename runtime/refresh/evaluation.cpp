#include "runtime/refresh/evaluation.h"

#include "runtime/destinations/load.h"
#include "runtime/fastcopy/eligibility.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/sql/execution.h"
#include "runtime/refresh/journal.h"
#include "runtime/refresh/obstacle.h"
#include "runtime/refresh/staging.h"
#include "runtime/refresh/witness.h"

#include <QScopeGuard>

namespace millrace {
namespace {

class Evaluation {
public:
    Evaluation(const RunContext& run, int job, const Query& query) : run_(run), job_(job), query_(query) {}

    void perform() {
        std::vector<Load> found = findLoads();
        m::Host host = run_.host;
        Witness witness(run_.journal, job_, run_.dataflow, query_.name);
        host.observer = &witness;
        m::Evaluator evaluator(run_.dataflow.document(), host);
        // They will hold values of the evaluator, so they must go before it does.
        std::vector<Load> loads = std::move(found);
        readStaged(evaluator);
        const auto tidying = qScopeGuard([this] { run_.staging.discardCopy(job_); });
        m::failOnError([&] { evaluate(evaluator, loads); });
    }

private:
    void readStaged(m::Evaluator& evaluator) const {
        for (const int dependency : run_.jobs[job_].dependsOn) {
            const QString& name = run_.jobs[dependency].query;
            if (const plan::StagedTable* staged = run_.staging.find(name)) {
                evaluator.substitute(name, staged->open());
            }
        }
    }

    /// Before the query is evaluated, so that a wrong destination fails at once.
    std::vector<Load> findLoads() const {
        if (run_.loaded.contains(query_.name)) {
            return {};
        }
        m::Host host = run_.host;
        host.seeksDestination = true;
        m::Evaluator evaluator(run_.dataflow.document(), host);
        readStaged(evaluator);
        std::vector<Load> loads;
        for (const Destination& destination : query_.destinations) {
            m::failOnError([&] { loads.emplace_back(evaluator, query_, destination, run_.scratchStore); });
        }
        return loads;
    }

    void evaluate(m::Evaluator& evaluator, std::vector<Load>& loads) const {
        if (query_.requiresFastCopy) {
            fastcopy::require(evaluator, run_.dataflow, query_);
        }
        const m::Value value = evaluator.member(query_.name);
        if (!value.is(m::Kind::Table)) {
            run_.journal.usesEngine(job_, EngineUsed::RowWise);
            run_.staging.discard(query_.name);
            if (!loads.empty()) {
                throw Failure("Only a table can be loaded to a destination, and this query gives a value of type " +
                              m::kindName(value.kind()) + ".");
            }
            return;
        }
        Cargo cargo{&value.table()};
        cargo.fastCopy = fastcopy::applies(evaluator, run_.dataflow, query_);
        run_.journal.usesEngine(job_, cargo.fastCopy ? EngineUsed::FastCopy : plan::engineUsed(*cargo.rows));
        const std::optional<Obstacle> obstacle = findObstacle(evaluator, run_.dataflow, query_);
        run_.journal.detail(job_, [&](EvaluationDetails& details) {
            details.sourceBytes = cargo.rows->node().bulkBytes;
            details.obstacle = obstacle;
        });
        const bool readsAgain =
            !loads.empty() && (loads.size() > 1 || query_.setsErrorsAside || hasUntypedColumns(*cargo.rows));
        // Fast Copy loads a destination directly, unless another query reads this one.
        const bool stages = query_.staged && !value.isAnnotated() && (!cargo.fastCopy || loads.empty() || isRead());
        cargo.originals = loads.empty() ? std::nullopt : fastcopy::Originals::of(*cargo.rows);
        if (query_.staged && !stages) {
            run_.staging.discard(query_.name);
        }
        if (stages || (readsAgain && !cargo.originals)) {
            stage(cargo, stages);
        }
        if (!loads.empty()) {
            load(cargo, loads);
        }
    }

    bool isRead() const {
        return std::ranges::any_of(run_.jobs,
                                   [this](const Job& other) { return std::ranges::count(other.dependsOn, job_) > 0; });
    }

    /// From here on the rows come from the copy, so that the source is read once.
    void stage(Cargo& cargo, bool publishes) const {
        run_.journal.phase(job_, "stage");
        std::optional<plan::StagedTable> copy = run_.staging.copy(job_, *cargo.rows, cargo.fastCopy);
        if (!copy) {
            return publishes ? run_.staging.discard(query_.name) : void();
        }
        const plan::StagedTable& staged = publishes ? run_.staging.publish(query_.name, job_, *copy) : *copy;
        cargo.rows = staged.open();
        if (cargo.originals && staged.scan.order.isEmpty()) {
            cargo.originals->files = staged.scan.files;
        }
        if (query_.destinations.empty()) {
            run_.journal.wrote(job_, "staging", staged.rows, staged.bytes);
        }
    }

    void load(const Cargo& cargo, std::vector<Load>& loads) const {
        run_.journal.phase(job_, "write");
        for (Load& each : loads) {
            each.fit(cargo);
        }
        std::ranges::for_each(loads, &Load::write);
        m::checkCancelled();
        run_.journal.phase(job_, "commit");
        for (Load& each : loads) {
            each.commit();
            const Target& target = each.target();
            run_.journal.wrote(job_, target.path, target.rows, target.bytes, each.rowsSetAside());
            if (!target.warning.isEmpty()) {
                run_.journal.remark(job_, "could not keep up its table: " + target.warning);
            }
        }
    }

    const RunContext& run_;
    int job_;
    const Query& query_;
};

} // namespace

void evaluateJob(const RunContext& run, int job) {
    const Query& query = run.dataflow.query(run.jobs[job].query);
    try {
        Evaluation(run, job, query).perform();
    } catch (const Failure& failure) {
        if (!failure.location().file.isEmpty()) {
            throw;
        }
        Location start = run.dataflow.document()->locate(query.value->span.begin);
        start.step.clear();
        throw Failure(failure.message(), start);
    }
}

} // namespace millrace
