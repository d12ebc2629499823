#include "ui/kit/dialogs/question_dialog.h"

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QDialog>
#include <QPushButton>

namespace millrace::ui {

QBoxLayout* layOutMessage(QDialog& dialog, const QString& heading, const QString& text) {
    dialog.setWindowTitle("Millrace");
    setLook(&dialog, "surface");
    QLabel* body = wrappedLabel(text, "muted");
    body->setFixedWidth(50 * gap);
    QBoxLayout* layout = column(&dialog, 3 * gap, gap);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addWidget(wrappedLabel(heading, "heading"));
    layout->addWidget(body);
    layout->addSpacing(2 * gap);
    QBoxLayout* buttons = row(nullptr);
    buttons->addStretch();
    layout->addLayout(buttons);
    return buttons;
}

Reply askQuestion(QWidget* parent, const QString& question, const QString& detail, const QString& yes,
                  const QString& no) {
    QDialog dialog(parent);
    QBoxLayout* buttons = layOutMessage(dialog, question, detail);
    Reply reply = Reply::Cancel;
    const auto offer = [&](const QString& label, Reply meaning) {
        auto* button = new QPushButton(label);
        setLook(button, meaning == Reply::Yes ? "primary" : "");
        buttons->addWidget(button);
        QObject::connect(button, &QPushButton::clicked, &dialog, [&dialog, &reply, meaning] {
            reply = meaning;
            dialog.accept();
        });
    };
    offer(yes, Reply::Yes);
    if (!no.isEmpty()) {
        offer(no, Reply::No);
    }
    offer(QDialog::tr("Cancel"), Reply::Cancel);
    dialog.exec();
    return reply;
}

} // namespace millrace::ui
