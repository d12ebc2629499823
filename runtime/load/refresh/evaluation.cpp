#include "runtime/load/refresh/evaluation.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/downloads.h"
#include "runtime/connectors/delta/stamps.h"
#include "runtime/languages/check/lost_keys.h"
#include "runtime/load/cluster/cluster_writer.h"
#include "runtime/load/cluster/placement.h"
#include "runtime/load/destinations/error_rows.h"
#include "runtime/load/destinations/load.h"
#include "runtime/load/destinations/table_target.h"
#include "runtime/load/fastcopy/eligibility.h"
#include "runtime/load/journal/journal.h"
#include "runtime/load/partitions/division_point.h"
#include "runtime/load/partitions/history.h"
#include "runtime/load/refresh/blocking_step.h"
#include "runtime/load/refresh/committing.h"
#include "runtime/load/refresh/journal_observer.h"
#include "runtime/load/refresh/opened_files.h"
#include "runtime/load/refresh/partitioned_load.h"
#include "runtime/load/refresh/write_order.h"
#include "runtime/load/staging/staging.h"
#include "runtime/platform/storage.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/query/tables/lineage.h"
#include "runtime/values/context/stamps.h"

#include <QCryptographicHash>
#include <QScopeGuard>

namespace millrace {
namespace {

/// Nothing in it may change between a run and its retry, as the workspace's path could. A stored run may have no token.
LoadId loadIdOf(const RunContext& run, const Job& job, const Destination& destination) {
    if (run.firstRun == 0) {
        return {};
    }
    const QStringList parts{QString::number(run.firstRun), QString::number(run.firstStartedAt.toMSecsSinceEpoch()),
                            job.name(), destination.query};
    const QByteArray hash =
        QCryptographicHash::hash((run.request.token + parts.join('\n')).toUtf8(), QCryptographicHash::Sha256);
    return {QString::fromLatin1(hash.toHex().left(32)), run.firstStartedAt};
}

/// Before the query is evaluated, so that a wrong destination fails at once. A retry leaves out those that are done.
std::vector<Load> findLoads(const RunContext& run, int job, const Query& query) {
    if (run.request.loaded.contains(query.name)) {
        return {};
    }
    run.writes.refuseSharedReplace(job);
    m::Host host = run.host;
    host.seeksDestination = true;
    m::Evaluator evaluator(run.dataflow.document(), host);
    readStaged(run, job, evaluator);
    const LoadIds repeated = repeatedLoadsOf(run, job);
    size_t done = 0;
    std::vector<Load> loads;
    for (const Destination& destination : query.destinations) {
        m::failOnError([&] {
            Target& target = loads.emplace_back(evaluator, query, destination, run.scratchStore).target();
            refuseLostKeys(run.dataflow, target.path);
            const bool repeats = repeated.contains(target.path) && destination.upsertKeys.isEmpty();
            target.loadId = repeats ? repeated[target.path] : loadIdOf(run, run.jobs[job], destination);
            target.origin = {{"run", run.id}, {"query", qualifiedName(run.dataflow.name(), query.name)}};
            if ((run.request.firstRun != 0 || repeats) && target.hasLoad()) {
                run.journal.detail(job, [&](EvaluationDetails& details) {
                    details.warnings << "An earlier try had loaded '" + target.path + "', so this one leaves it alone.";
                });
                const m::Stamps stamp =
                    loads.back().table() != nullptr
                        ? m::Stamps{{keyOf(StampKind::Table, target.path), delta::presentStamp(target.path)}}
                        : target.stamp();
                recordEarlierLoad(run, job, stamp, ++done == query.destinations.size());
                loads.pop_back();
            }
        });
    }
    return loads;
}

class Evaluation {
public:
    /// With a `cluster`, that computes the rows, or else a spark::Refusal is thrown and nothing is committed.
    Evaluation(const RunContext& run, int job, const Query& query, cluster::Session* cluster = nullptr)
        : run_(run), job_(job), query_(query) {
        if (cluster != nullptr) {
            cluster_.emplace(
                *cluster, [trace = run.journal.traceOf(job)] { return trace->nowMs(); },
                [this](const ClusterWork& work) {
                    run_.journal.detail(job_, [&](EvaluationDetails& details) { details.cluster = work; });
                });
        }
    }

    void perform(std::vector<Load> found) {
        m::Host host = run_.host;
        JournalObserver observer(run_, job_, job_, opened_);
        host.observer = &observer;
        host.requestsAtOnce = query_.requestsAtOnce;
        // A partitioned query that reads this one needs to know what it was made from.
        const auto isPartitioned = [](const Query& each) { return each.partitioning.has_value(); };
        m::Readings readings;
        host.readings =
            query_.staged && std::ranges::any_of(run_.dataflow.queries(), isPartitioned) ? &readings : nullptr;
        host.consulted = &consulted_;
        host.folding = cluster_ ? m::Folding::Always : host.folding;
        m::Evaluator evaluator(run_.dataflow.document(), host);
        // They will hold values of the evaluator, so they must go before it does.
        std::vector<Load> loads = std::move(found);
        readStaged(run_, job_, evaluator);
        const auto tidying = qScopeGuard([this] { run_.staging.discardCopy(job_); });
        opened_.blameChanges([&] { m::failOnError([&] { evaluate(evaluator, loads); }); });
        committed_.consulted = consulted_.stamps();
        recordLoad(run_, job_, committed_);
    }

private:
    void evaluate(m::Evaluator& evaluator, std::vector<Load>& loads) {
        if (query_.requiresFastCopy) {
            fastcopy::require(evaluator, run_.dataflow, query_);
        }
        m::Host& host = evaluator.host();
        host.cluster = cluster_ ? cluster_->reader() : nullptr;
        const m::Value value = evaluator.member(query_.name);
        // What the cluster has written is read here.
        host.cluster = nullptr;
        if (!value.is(m::Kind::Table)) {
            run_.journal.usesEngine(job_, cluster_ && cluster_->hasRun() ? EngineUsed::Cluster : EngineUsed::RowWise);
            run_.staging.discard(query_.name);
            if (!query_.checks.empty()) {
                throw Failure("Only a table can be checked, and this query gives a value of type " +
                              m::kindName(value.kind()) + ".");
            }
            if (!loads.empty() && isHelper(loads)) {
                m::warn("It gives no table, so nothing is loaded to the default destination.");
            } else if (!loads.empty()) {
                throw Failure("Only a table can be loaded to a destination, and this query gives a value of type " +
                              m::kindName(value.kind()) + ".");
            }
            if (value.isScalar() && !value.isAnnotated()) {
                opened_.checkWhole();
                run_.staging.keep(query_.name,
                                  {value, host.readings != nullptr ? host.readings->stamps() : m::Stamps()});
            }
            return;
        }
        LoadInput input{&value.table()};
        input.fastCopy = !cluster_ && fastcopy::applies(evaluator, run_.dataflow, query_);
        host.readsInRanges = input.fastCopy;
        run_.journal.usesEngine(job_, cluster_         ? EngineUsed::Cluster
                                      : input.fastCopy ? EngineUsed::FastCopy
                                                       : plan::engineUsed(*input.rows));
        const std::optional<BlockingStep> blockingStep =
            cluster_ ? std::nullopt : findBlockingStep(evaluator, run_.dataflow, query_);
        run_.journal.detail(job_, [&](EvaluationDetails& details) {
            details.sourceBytes = input.rows->node().bulkBytes;
            details.blockingStep = blockingStep;
            details.rangeColumn =
                query_.staged && isRead(run_, job_) ? QString() : partitions::columnForRanges(*input.rows);
        });
        const bool readsAgain =
            !loads.empty() && (loads.size() > 1 || query_.setsErrorsAside || hasUntypedColumns(*input.rows));
        // Fast Copy and a cluster load a destination directly, unless another query reads this one.
        const bool stages = query_.staged && !value.isAnnotated() &&
                            ((!input.fastCopy && !cluster_) || loads.empty() || isRead(run_, job_));
        input.originals = loads.empty() ? std::nullopt : fastcopy::Originals::of(*input.rows, host.engine);
        if (query_.staged && !stages) {
            run_.staging.discard(query_.name);
        }
        // Checks read what was written, or else a copy, so that the rows that pass are those that are committed.
        const Load* checked = loadToCheck(loads, *input.rows);
        if (stages || (readsAgain && !input.originals) || (!query_.checks.empty() && checked == nullptr)) {
            stage(input, host.readings);
        }
        if (stages && query_.checks.empty()) {
            publish(input);
        }
        write(input, loads);
        if (!query_.checks.empty()) {
            enforceChecks(run_, job_, job_, checkedRows(input, loads, copy_ ? nullptr : checked), evaluator);
            if (stages) {
                publish(input);
            }
        }
        commit(loads);
    }

    /// A table that takes every column. May be null.
    static const Load* loadToCheck(const std::vector<Load>& loads, const m::Table& rows) {
        const auto found = std::ranges::find_if(loads, [&](const Load& load) {
            const auto isMapped = [&](const QString& column) {
                return std::ranges::count(load.mappings(), column, &ColumnMapping::source) > 0;
            };
            return load.table() != nullptr &&
                   (load.mappings().empty() || std::ranges::all_of(rows.names()->list(), isMapped));
        });
        return found == loads.end() ? nullptr : &*found;
    }

    CheckedRows checkedRows(const LoadInput& input, const std::vector<Load>& loads, const Load* written) const {
        CheckedRows checked{written != nullptr ? withQueryNames(*written->table()->loadedRows(), *written)
                            : query_.setsErrorsAside && !loads.empty() ? soundRows(*input.rows)
                                                                       : input.rows};
        for (const Load& load : loads) {
            checked.withStored = checked.withStored ? checked.withStored : withStoredRows(load);
        }
        checked.rowsBefore = [this, &loads] {
            const auto replaced = std::ranges::find_if(
                loads, [](const Load& load) { return load.table() != nullptr && load.table()->replaces(); });
            return replaced != loads.end() && replaced->table()->base().exists() ? replaced->table()->rowsBefore()
                                                                                 : rowsOfLastLoad(run_, job_);
        };
        return checked;
    }

    /// Whether a query that gives no table was never meant to load. One that has loaded before would leave stale rows.
    bool isHelper(const std::vector<Load>& loads) const {
        return std::ranges::all_of(query_.destinations, &Destination::isDefault) &&
               std::ranges::none_of(loads, [](const Load& each) {
                   return platform::storageOf(each.target().path).describe(each.target().path).has_value();
               });
    }

    /// From here on the rows come from the copy, so that the source is read once.
    void stage(LoadInput& input, m::Readings* readings) {
        run_.journal.phase(job_, "stage");
        const plan::Traced source = plan::setOriginAside(*input.rows, plan::Reach::RowLocalSteps);
        copy_ = cluster_ ? cluster_->stage(*source.table, run_.staging.copyFolder(job_))
                         : run_.staging.copy(job_, *source.table, input.fastCopy, run_.host.engine);
        if (!copy_ && cluster_) {
            throw spark::Refusal("It has nested columns, which Spark cannot carry.");
        }
        if (!copy_) {
            return;
        }
        if (readings != nullptr) {
            copy_->origin = source.origin;
            copy_->origin.insert(readings->takeListingsOf(source.origin));
            copy_->otherReads = readings->stamps();
        }
        opened_.checkWhole();
        readsSources_ = input.originals.has_value();
        committed_.rows = copy_->rows;
        readFrom(*copy_, input);
    }

    static void readFrom(const plan::StagedTable& staged, LoadInput& input) {
        input.rows = staged.open();
        if (input.originals && !staged.scan.order) {
            input.originals->files = staged.scan.files;
        }
    }

    void publish(LoadInput& input) const {
        if (!copy_) {
            return run_.staging.discard(query_.name);
        }
        readFrom(run_.staging.publish(query_.name, job_, *copy_), input);
        if (query_.destinations.empty()) {
            run_.journal.wrote(job_, "staging", copy_->rows, copy_->bytes);
        }
    }

    void write(const LoadInput& input, std::vector<Load>& loads) {
        if (loads.empty()) {
            return;
        }
        run_.journal.phase(job_, "write");
        for (Load& each : loads) {
            each.fit(input);
            if (cluster_ && each.table() != nullptr) {
                each.table()->otherWriter = std::bind_front(&cluster::ClusterWriter::write, &*cluster_);
            }
        }
        for (Load& each : loads) {
            each.write();
            if (const TableTarget* table = each.table()) {
                partitions::refuseLossOfHistory(*table, each.mappings());
            }
        }
        if (readsSources_) {
            opened_.checkWhole();
        }
    }

    void commit(std::vector<Load>& loads) {
        if (loads.empty()) {
            return;
        }
        m::checkCancelled();
        run_.journal.phase(job_, "commit");
        recordComingLoad(run_, job_, consulted_.stamps(), idsOfAppends(loads));
        for (Load& each : loads) {
            each.commit();
            const Target& target = each.target();
            run_.journal.wrote(job_, target.path, target.rows, target.bytes, each.rowsSetAside());
            committed_.rows = target.rows;
        }
        for (Load& each : loads) {
            finishLoad(run_, job_, job_, each, committed_);
        }
    }

    const RunContext& run_;
    int job_;
    const Query& query_;
    std::optional<cluster::ClusterWriter> cluster_;
    OpenedFiles opened_;
    bool readsSources_ = true; ///< Until its rows come from a copy.
    std::optional<plan::StagedTable> copy_;
    m::Readings consulted_;
    Committed committed_;
};

/// False if the query is for this machine, by its settings or because the cluster cannot run it.
bool evaluateOnCluster(const RunContext& run, int job, const Query& query, std::vector<Load>& loads) {
    const cluster::Placement placement(run.dataflow, query, run.request);
    if (placement.runOn == RunOn::Machine) {
        return false;
    }
    spark::Refusal refusal(placement.whyNot);
    if (placement.whyNot.isEmpty()) {
        try {
            Evaluation(run, job, query, &run.clusters->of(placement.cluster)).perform(std::exchange(loads, {}));
            return true;
        } catch (const spark::Refusal& thrown) {
            refusal = thrown;
        }
        loads = findLoads(run, job, query);
    }
    const QString& step = refusal.location.step;
    const QString reason =
        (step.isEmpty() ? QString() : "The step \"" + step + "\" does not run there. ") + refusal.reason();
    run.journal.refusedByCluster(job, reason);
    if (placement.runOn == RunOn::OnlyCluster) {
        throw Failure("This query requires the cluster. " + reason, refusal.location);
    }
    run.journal.warn(job, "It ran on this machine, and not on the cluster. " + reason);
    run.journal.phase(job, "evaluate");
    return false;
}

std::unique_ptr<PartitionedLoad> evaluateOnce(const RunContext& run, int job) {
    const Query& query = run.dataflow.query(run.jobs[job].query);
    std::vector<Load> loads = findLoads(run, job, query);
    if (loads.empty() && !query.destinations.empty() && !isRead(run, job)) {
        return nullptr;
    }
    const bool isDone = evaluateOnCluster(run, job, query, loads);
    if (query.partitioning) {
        if (auto load = std::make_unique<PartitionedLoad>(run, job, std::move(loads)); load->divide()) {
            return load;
        }
        loads = findLoads(run, job, query);
    }
    if (!isDone) {
        Evaluation(run, job, query).perform(std::move(loads));
    }
    if (query.staged && run.staging.versionOf(query.name).isEmpty()) {
        run.writes.noteUnstored(job);
    }
    return nullptr;
}

/// 1 s, 4 s, 16 s and so on, up to five minutes.
void pauseBeforeRetry(const RunContext& run, int job, int tries, const QString& source) {
    m::Host host = run.host;
    const m::ContextScope scope(host);
    run.journal.wait(job, WaitCause::Retry, source);
    m::pause(std::chrono::seconds(std::min(1 << (2 * tries), 300)));
    run.journal.phase(job, "evaluate");
}

} // namespace

std::unique_ptr<PartitionedLoad> evaluateJob(const RunContext& run, int job) {
    connections::Downloads& downloads = *connections::accessOf(run.host).downloads;
    for (int tries = 0;; ++tries) {
        try {
            return evaluateOnce(run, job);
        } catch (const Failure& failure) {
            // A commit whose answer was lost may have happened.
            const std::optional<QString> source = downloads.passingFaultIn(failure.message());
            if (!source || tries == run.dataflow.query(run.jobs[job].query).retries ||
                run.journal.hasBegunToCommit(job)) {
                recordFailure(run, job);
                throw;
            }
            run.journal.warn(job, "It was tried again after a passing fault. " + failure.message());
            pauseBeforeRetry(run, job, tries, *source);
            downloads.forgetFailures();
        }
    }
}

void locatingFailures(const RunContext& run, int job, const std::function<void()>& work) {
    const Query& query = run.dataflow.query(run.jobs[job].query);
    try {
        work();
    } catch (const Failure& failure) {
        if (!failure.location().file.isEmpty()) {
            throw;
        }
        Location start = run.dataflow.document()->locate(query.value->span.begin);
        start.step.clear();
        throw Failure(failure.message(), start).withMissingAccess(failure.missingAccess());
    }
}

} // namespace millrace
