#include "runtime/refresh/witness.h"

#include "runtime/refresh/evaluation.h"
#include "runtime/refresh/journal.h"
#include "runtime/refresh/write_order.h"
#include "runtime/sources/opened_files.h"

namespace millrace {

Witness::Witness(const RunContext& run, int query, int job, OpenedFiles& files)
    : run_(run), journal_(run.journal), query_(query), job_(job), files_(files) {}

void Witness::waitsForEngine(bool waits) {
    waits ? journal_.wait(job_, WaitCause::Engine) : journal_.resume(job_);
}

void Witness::waitsForSource(const QString& source, bool waits) {
    waits ? journal_.wait(job_, WaitCause::Source, source) : journal_.resume(job_);
}

void Witness::warns(const QString& text) {
    constexpr qsizetype most = 20;
    bool isNew = false;
    journal_.detail(job_, [&](EvaluationDetails& details) {
        isNew = details.warnings.size() < most && !details.warnings.contains(text);
        if (isNew) {
            details.warnings << text;
        }
    });
    if (isNew) {
        journal_.remark(job_, "warns: " + text);
    }
}

void Witness::idles(bool idle) {
    journal_.idles(job_, idle);
}

void Witness::runsStatement(const QString& sql, bool heavy) {
    constexpr qsizetype mostStatements = 8;
    constexpr qsizetype longest = 20'000;
    const QString kept = sql.size() > longest ? sql.left(longest) + "…" : sql;
    journal_.detail(job_, [&](EvaluationDetails& details) {
        details.heavy = details.heavy || heavy;
        if (!kept.isEmpty() && !details.sql.contains(kept)) {
            details.sql << kept;
        }
        if (details.sql.size() > mostStatements) {
            details.sql.pop_front();
        }
    });
}

void Witness::evaluatedTable(const QString& query) {
    if (query != run_.jobs[query_].query && run_.dataflow.query(query).role == Query::Role::Data) {
        journal_.detail(job_, [&](EvaluationDetails& details) { details.alsoEvaluated << query; });
    }
}

void Witness::opensFile(const QString& path) {
    files_.add(path);
}

void Witness::readsPlace(const QString& place) {
    run_.writes.beforeReading(query_, place);
}

QStringList Witness::writesInside(const QString& place) const {
    return run_.writes.writesInside(query_, place);
}

} // namespace millrace
