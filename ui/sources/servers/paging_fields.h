#pragma once

#include "model/sources/web_request.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QSpinBox;

namespace millrace::ui {

/// How an API gives its further pages.
class PagingFields : public QWidget {
    Q_OBJECT

public:
    PagingFields();

    void present(const sources::WebRequest& request);

    /// Throws a Failure if a field that the kind of paging needs is empty.
    sources::WebRequest appliedTo(sources::WebRequest request) const;

signals:
    void changed();

private:
    sources::WebRequest::Paging paging() const;
    void follow();

    sources::WebRequest shown_;
    QComboBox* kind_;
    QLineEdit* rows_;
    QLineEdit* next_;
    QLineEdit* position_;
    QSpinBox* firstPage_;
};

} // namespace millrace::ui
