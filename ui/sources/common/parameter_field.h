#pragma once

#include "model/dataflow/dataflow.h"

#include <QLineEdit>

namespace millrace::ui {

/// A line of text, for which one of the dataflow's parameters can be chosen instead.
class ParameterField : public QLineEdit {
    Q_OBJECT

public:
    explicit ParameterField(const Dataflow& dataflow);

    /// What is typed, without the spaces around it, or the parameter's value.
    QString value() const;

    /// Empty while the value is typed.
    QString parameter() const { return parameter_; }

    /// M that gives the value as text.
    QString m() const;

    /// Takes what `m` gives. False, and nothing changes, for a name that is no parameter of a plain value.
    bool setM(const QString& m);
    void setTyped(const QString& text);

signals:
    void parameterChosen();

private:
    struct Choice {
        QString value;
        QString m;
    };

    void choose(const QString& parameter);

    QMap<QString, Choice> choices_;
    QString parameter_;
};

} // namespace millrace::ui
