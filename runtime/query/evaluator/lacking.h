#pragma once

#include <QStringList>

namespace millrace::m {

/// The names that Power Query has and our library does not: mostly connectors, services and their enumerations.
const QStringList& lackingNames();

/// Whether it is one of those, and so is not a misspelling.
bool isKnownButLacking(const QString& name);

} // namespace millrace::m
