#pragma once

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/message.h"

#include <functional>
#include <vector>

class QProgressBar;

namespace millrace::ui {

/// Fills a pane that has nothing else to show: what belongs there, what went wrong, or what it is waiting for.
class Notice : public QWidget {
    Q_OBJECT

public:
    struct Content {
        Glyph glyph;
        QString title;
        QString text;
        QString code; ///< An excerpt of M.
        std::vector<Remedy> remedies;
        bool busy = false;
    };

    Notice();

    void present(const Content& content);
    QString text() const;

private:
    GlyphLabel* glyph_;
    QLabel* title_;
    QLabel* text_;
    QLabel* code_;
    QProgressBar* progress_;
    QBoxLayout* buttons_;
};

} // namespace millrace::ui
