-- What makes two spellings one name. Fitting and querying both fold in SQL, since Python's `lower` differs.
CREATE MACRO fold(spelling) AS lower(trim(nfc_normalize(spelling)));
