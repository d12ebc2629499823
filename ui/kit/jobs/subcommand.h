#pragma once

#include <QObject>

class QProcess;

namespace millrace::ui {

/// A sub-command in a process of its own, started at once. Destroying this cancels it, without waiting.
class Subcommand : public QObject {
    Q_OBJECT

public:
    Subcommand(const QString& program, const QStringList& arguments, QObject* parent);
    ~Subcommand() override;

signals:
    /// It has written a line to standard error.
    void lineWritten(const QString& line);

    /// `error` is empty if it succeeded, and else the last that it said.
    void ended(const QString& error);

private:
    QProcess* process_;
    QString lastLine_;
};

} // namespace millrace::ui
