#pragma once

#include "model/runs/advice/advice.h"

/// The side of the advice that needs the dataflow itself.
namespace millrace {

class Dataflow;

/// Says of a profile's steps what their M would allow. A record keeps that, since its own copy of the M is redacted.
void noteRemedies(const Dataflow& dataflow, Profile& profile);

/// For a fix that `edits`. Throws a Failure if the dataflow has changed so that it no longer applies.
Dataflow withFix(const Dataflow& dataflow, const Fix& fix);

} // namespace millrace
