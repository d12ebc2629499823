#pragma once

#include "model/sources/import.h"

/// Combining a folder by way of a sample, as Power Query does. Four queries serve it: the sample's content, a parameter
/// that stands for that, the query that cleans it, and the function that is made from that one.
namespace millrace::sources {

struct SampleQueries {
    Dataflow dataflow;
    Import import;   ///< Of the folder, which now calls the function.
    QString cleaner; ///< The query to add steps to.
};

/// The cleaning starts as the import's steps for each file, with the types of the columns that all files have.
SampleQueries withSampleQueries(const Dataflow& dataflow, const Import& import, const QString& sample,
                                const QStringList& commonColumns);

/// For an import with a function: the name of its sample. Empty if the function was not made so.
QString sampleOf(const Dataflow& dataflow, const Import& import);

/// Takes the sample from the import's folder. It does nothing where `sampleOf` is empty.
Dataflow withSample(const Dataflow& dataflow, const Import& import, const QString& sample);

} // namespace millrace::sources
