#pragma once

#include "model/dataflow/address.h"
#include "ui/kit/theme/icons.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace millrace::ui {

/// Chooses one of a workspace's stores, or names a new one.
class StorePicker : public QWidget {
    Q_OBJECT

public:
    explicit StorePicker(QString workspace);

    /// Adds a choice that is no store, before the stores or else after those that exist. It is not chosen yet.
    void offer(const QString& key, const Glyph& glyph, const QString& text, bool first);
    void choose(const QString& key);

    /// False if the workspace has no such store.
    bool choose(const Address& store);

    /// Empty while a store is chosen.
    QString chosenKey() const;
    Address store() const;

    /// Empty unless a store that exists is chosen.
    QString folder() const;

    /// Makes the store if a new one is chosen. Throws a Failure.
    void createIfNew() const;

signals:
    void changed();

private:
    bool isNew() const;
    void follow();

    QString workspace_;
    QComboBox* box_;
    QLineEdit* name_;
    QWidget* nameField_;
};

} // namespace millrace::ui
