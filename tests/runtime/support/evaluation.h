#pragma once

#include "runtime/query/evaluator/host.h"

namespace millrace::test {

/// A host on an engine that all tests share, in en-US.
m::Host testHost(m::Folding folding, const QString& folder = {});

/// The value as M text, or "!" and the error.
QString evaluate(const QString& text, m::Folding folding, const QString& folder = {});

} // namespace millrace::test
