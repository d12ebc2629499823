#pragma once

#include "model/runs/redactor.h"
#include "model/runs/run_record.h"

/// What is stored of a run, and so all that a report can show, holds no secret.
namespace millrace {

/// Replaces the comments and the literals of the run's M, and the values of its parameters, by fingerprints, except
/// for those that literals.h shows. Equal values have equal fingerprints, but without `key` no guess can be tested.
/// Returns what takes the same secrets out of the run's messages.
Redactor redactPlan(RunRecord& run, const QByteArray& key);

bool isFingerprint(const QString& value);

void redact(std::optional<QString>& message, const Redactor& redactor);
void redact(EvaluationRecord& evaluation, const Redactor& redactor);

/// Takes out the strings that begin with `h`, as Kusto does, and the queries of addresses.
void redactKql(QString& text, QString& failureReason);

} // namespace millrace
