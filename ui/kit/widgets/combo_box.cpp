#include "ui/kit/widgets/combo_box.h"

#include <QComboBox>
#include <QLocale>
#include <QMap>

namespace millrace::ui {

QComboBox* comboBox() {
    auto* box = new QComboBox;
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(6);
    box->setMaxVisibleItems(14);
    return box;
}

void addCultures(QComboBox& box) {
    static const QMap<QString, QString> codes = [] {
        QMap<QString, QString> all;
        for (const QLocale& locale :
             QLocale::matchingLocales(QLocale::AnyLanguage, QLocale::AnyScript, QLocale::AnyTerritory)) {
            if (const QString code = locale.name().replace('_', '-');
                locale.territory() != QLocale::AnyTerritory && code.size() <= 6) {
                all.insert(QLocale::languageToString(locale.language()) + " (" +
                               QLocale::territoryToString(locale.territory()) + "), " + code,
                           code);
            }
        }
        return all;
    }();
    for (const auto [label, code] : codes.asKeyValueRange()) {
        box.addItem(label, code);
    }
}

} // namespace millrace::ui
