package dev.accrete.capture.connectors;

/** Reads MariaDB's binary log. MySQL's classes do that, with MariaDB's own events and GTIDs. */
public final class MariaDbCaptureConnector extends MySqlCaptureConnector {}
