#pragma once

#include "model/dataflow/dataflow.h"

#include <QPolygon>

/// Where the diagram's boxes and lines go. Data flows from left to right.
namespace millrace::ui::diagram {

inline constexpr QSize boxSize(208, 48);

struct Box {
    QString query;
    QRect area;
};

struct Link {
    int from = 0; ///< The box that is used.
    int to = 0;
    QPolygon route; ///< Pairs of points to join by curves. Between the pairs it runs level, past other boxes.
};

struct Layout {
    std::vector<Box> boxes; ///< In the dataflow's order, without the queries that lead to destinations.
    std::vector<Link> links;
    QSize size;
};

/// Families of queries that have nothing to do with each other stand side by side as far as `width` allows.
Layout layOut(const Dataflow& dataflow, int width);

} // namespace millrace::ui::diagram
