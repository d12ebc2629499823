#pragma once

#include "model/dataflow/dataflow.h"
#include "model/sources/web_request.h"

#include <QWidget>

class QBoxLayout;
class QLineEdit;

namespace millrace::ui {

class ParameterField;

/// Lines of a value, which may be a parameter, each with or without a name. There is always an empty one to fill in.
class ValueList : public QWidget {
    Q_OBJECT

public:
    /// `what` is such as "Header". With no `exampleName` the lines have no names.
    ValueList(Dataflow dataflow, QString what, QString exampleName, QString exampleValue);

    /// False if a value is M that a line cannot show.
    bool add(const sources::WebRequest::Pairs& pairs);

    /// Those that are filled in, with their M. Throws a Failure for a name that is missing, or there twice.
    sources::WebRequest::Pairs pairs() const;

    /// The values as text, joined.
    QString joined() const;

signals:
    void changed();

private:
    void addLine();

    Dataflow dataflow_;
    QString what_;
    QString exampleName_;
    QString exampleValue_;
    QBoxLayout* layout_;
    std::vector<std::pair<QLineEdit*, ParameterField*>> lines_;
};

} // namespace millrace::ui
