ALTER TABLE studies ADD COLUMN former TEXT NOT NULL DEFAULT '[]';
UPDATE studies SET original = untied(original), definition = untied(definition);
UPDATE studies SET former = '[' || original || ']' WHERE original != definition;

-- "All operators" was stored as a list. A script that leaves them out must still resume its study.
UPDATE studies SET
    original = replace(original, '"operators":[' || old || ']', '"operators":[' || old || new || ']'),
    definition = replace(definition, '"operators":[' || old || ']', '"operators":[' || old || new || ']')
FROM (
    SELECT
        '"+","-","*","/","**","square","reciprocal","sqrt","exp","log","sin","cos","tan","asin","acos","atan","tanh"' AS old,
        ',"sinh","cosh","erf","abs","min","max","if"' AS new
);
