#pragma once

#include "runtime/languages/examples/terms.h"

namespace millrace::examples {

/// A text that can be taken from a row, with what it is in each.
struct Piece {
    QString m;
    double cost = 0;
    QStringList texts;
};

/// Those that are a part of the wanted result in every example, and not empty in all. No two have the same texts.
std::vector<Piece> piecesFor(const Problem& problem);

} // namespace millrace::examples
