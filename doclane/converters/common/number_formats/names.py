"""The names of months and weekdays, by the low byte of a Windows language id."""

_CHINESE, _GERMAN, _ENGLISH, _SPANISH, _FRENCH, _JAPANESE = 0x04, 0x07, 0x09, 0x0A, 0x0C, 0x11

_MONTHS = {
    _CHINESE: "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
    _JAPANESE: "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月",
    _ENGLISH: "January February March April May June July August September October November"
    " December",
    _GERMAN: "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    _SPANISH: "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre"
    " diciembre",
    _FRENCH: "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
}
_SHORT_MONTHS = {
    _CHINESE: _MONTHS[_JAPANESE],
    _FRENCH: "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
}
_WEEKDAYS = {
    _CHINESE: "星期一 星期二 星期三 星期四 星期五 星期六 星期日",
    _JAPANESE: "月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日",
    _ENGLISH: "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    _GERMAN: "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    _SPANISH: "lunes martes miércoles jueves viernes sábado domingo",
    _FRENCH: "lundi mardi mercredi jeudi vendredi samedi dimanche",
}


def month_name(month: int, letters: int, locale: int) -> str:
    """For `mmm`, `mmmm` or `mmmmm`. A language that is not listed gets English."""
    language = locale & 0xFF
    if letters == 3 and language in _SHORT_MONTHS:
        return _SHORT_MONTHS[language].split()[month - 1]
    name = _MONTHS.get(language, _MONTHS[_ENGLISH]).split()[month - 1]
    return name[: {3: 3, 5: 1}.get(letters)]


def weekday_name(weekday: int, letters: int, locale: int) -> str:
    language = locale & 0xFF
    name = _WEEKDAYS.get(language, _WEEKDAYS[_ENGLISH]).split()[weekday]
    if letters > 3:
        return name
    return (
        "周" + name[-1]
        if language == _CHINESE
        else name[: {_JAPANESE: 1, _GERMAN: 2}.get(language, 3)]
    )
