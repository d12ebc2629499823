#pragma once

#include "ui/timeline/run_wording.h"

#include <QWidget>

class QLabel;

namespace millrace::ui {

/// The figures of a run, side by side.
class TileRow : public QWidget {
public:
    TileRow();

    void setTiles(const std::vector<Tile>& tiles);

private:
    struct Labels {
        QLabel* name;
        QLabel* value;
        QLabel* note;
    };

    std::vector<Labels> tiles_;
};

} // namespace millrace::ui
