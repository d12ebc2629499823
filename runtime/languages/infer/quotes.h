#pragma once

#include "runtime/languages/infer/proposal.h"

namespace millrace::infer {

/// A quote that is neither doubled nor at the end of its field.
struct StrayQuote {
    QString where;                         ///< Such as `Line 3 of a.csv ("...")`.
    std::optional<sources::Quotes> suited; ///< The style in which all the files can be read, if one plainly is.
};

/// Reads all of the files, on one thread. It is for after a reading has failed.
std::optional<StrayQuote> findStrayQuote(const QStringList& paths, int encoding, const QString& delimiter);

} // namespace millrace::infer
