#include "ui/help/about_dialog.h"

#include "ui/kit/dialogs/question_dialog.h"

#include <QBoxLayout>
#include <QDialog>
#include <QPushButton>

namespace millrace::ui {

void showAbout(QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QBoxLayout* buttons = layOutMessage(
        *dialog, "Millrace " MILLRACE_VERSION,
        QDialog::tr("Power Query dataflows on your own machine.\n\n"
                    "Free software under the GNU General Public License, version 3 or later, with no warranty. "
                    "Built with Qt, DuckDB, QCustomPlot and QScintilla. The icons are Lucide's."));
    auto* close = new QPushButton(QDialog::tr("Close"));
    buttons->addWidget(close);
    QObject::connect(close, &QPushButton::clicked, dialog, &QDialog::accept);
    dialog->open();
}

} // namespace millrace::ui
