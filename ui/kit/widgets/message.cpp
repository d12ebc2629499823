#include "ui/kit/widgets/message.h"

#include "ui/kit/theme/theme.h"

#include <QBoxLayout>
#include <QPushButton>
#include <memory>

namespace millrace::ui {

QString shortenedMessage(const QString& text) {
    constexpr qsizetype longest = 600;
    const QString start = text.section('\n', 0, 5).left(longest);
    return start.size() < text.size() ? start + "…" : text;
}

void replaceButtons(QBoxLayout* layout, const std::vector<Remedy>& remedies, const char* look) {
    while (layout->count() > 0) {
        const std::unique_ptr<QLayoutItem> item(layout->takeAt(0));
        item->widget()->hide();
        item->widget()->deleteLater(); // Its own click may be what replaces it.
    }
    for (const Remedy& remedy : remedies) {
        auto* button = new QPushButton(remedy.label);
        setLook(button, look);
        QObject::connect(button, &QPushButton::clicked, button, remedy.apply);
        layout->addWidget(button);
    }
}

} // namespace millrace::ui
