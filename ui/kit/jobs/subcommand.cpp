#include "ui/kit/jobs/subcommand.h"

#include "runtime/connectors/connections/credentials.h"

#include <QCoreApplication>
#include <QProcess>

namespace millrace::ui {

Subcommand::Subcommand(const QString& program, const QStringList& arguments, QObject* parent)
    : QObject(parent), process_(new QProcess(QCoreApplication::instance())) {
    process_->setStandardInputFile(QProcess::nullDevice());
    process_->setStandardOutputFile(QProcess::nullDevice());
    process_->setReadChannel(QProcess::StandardError);
    connect(process_, &QProcess::readyRead, this, [this] {
        while (process_->canReadLine()) {
            lastLine_ = QString::fromUtf8(process_->readLine()).trimmed();
            emit lineWritten(lastLine_);
        }
    });
    connect(process_, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
        const bool explained = status == QProcess::NormalExit && !lastLine_.isEmpty();
        emit ended(status == QProcess::NormalExit && code == 0 ? QString()
                   : explained                                 ? lastLine_
                                                               : tr("It ended unexpectedly."));
    });
    connect(
        process_, &QProcess::errorOccurred, this,
        [this, program](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart) {
                emit ended(tr("%1 cannot be run.").arg(program));
            }
        },
        Qt::QueuedConnection);
    process_->setProcessEnvironment(connections::environmentWithHeld());
    process_->start(program, arguments);
}

Subcommand::~Subcommand() {
    process_->disconnect(this);
    if (process_->state() == QProcess::NotRunning) {
        process_->deleteLater();
    } else {
        connect(process_, &QProcess::finished, process_, &QObject::deleteLater);
        process_->terminate();
    }
}

} // namespace millrace::ui
